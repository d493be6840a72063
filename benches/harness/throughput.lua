-- Makes wrk ask, in turn, for each address in a file, and counts the requests of each second of the clock.
local requests, sent, threads = {}, 0, {}
counts = {}

function setup(thread)
  threads[#threads + 1] = thread
end

function init(arguments)
  for address in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", address, { Host = wrk.headers.Host, Accept = "text/csv" })
  end
  started = os.time()
end

function request()
  local second = os.time() - started + 1
  for index = #counts + 1, second do
    counts[index] = 0
  end
  sent, counts[second] = sent + 1, counts[second] + 1
  return requests[sent % #requests + 1]
end

function done(summary)
  local errors = summary.errors
  local line = '{"each_second": [%s], "failed": %d}'
  print(line:format(table.concat(threads[1]:get("counts"), ", "), errors.status + errors.read + errors.write))
end
