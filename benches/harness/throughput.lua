-- Makes wrk ask, in turn, for each address in the file that it is given.
local requests, sent = {}, 0

function init(arguments)
  for address in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", address, { Host = wrk.headers.Host, Accept = "text/csv" })
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary)
  local line = '{"requests": %d, "refused": %d, "microseconds": %d}'
  print(line:format(summary.requests, summary.errors.status, summary.duration))
end
