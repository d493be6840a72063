//! Whatever query sparql-smith makes, the server answers it or says why not, and look-ups go on.

use arbitrary::{Arbitrary, Unstructured};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn ask(url: &str, query: &str) -> (u16, String) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut response = agent.post(url).send_form([("query", query)]).unwrap();
    (
        response.status().as_u16(),
        response.body_mut().read_to_string().unwrap_or_else(|error| format!("broken off: {error}")),
    )
}

#[test]
fn seeded_queries_get_an_answer_or_a_clear_error() {
    let scratch = tempfile::tempdir().unwrap();
    // The IRIs are those that sparql-smith writes.
    let graph: String = (0..9)
        .map(|n| {
            format!(
                "<http://example.org/{}> <http://example.org/{}> <http://example.org/{}>, {n} .\n",
                n % 3 + 1,
                n / 3 + 1,
                n % 2 + 1
            )
        })
        .collect();
    std::fs::write(scratch.path().join("graph.ttl"), graph).unwrap();
    let no_dblp = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_offprint"));
    command.args(["serve", "graph.ttl", "--store", "store", "--bind", "127.0.0.1:0", "--timeout", "2", "--service"]);
    command.arg(format!("https://sparql.dblp.org/sparql=http://{}/", no_dblp.local_addr().unwrap()));
    let mut server = Server(command.current_dir(&scratch).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let url = log
        .find_map(|line| {
            Some(format!("{}sparql", line.strip_prefix("Serving")?.split(' ').find(|word| word.starts_with("http"))?))
        })
        .unwrap();
    thread::spawn(move || log.count());

    let is_done = AtomicBool::new(false);
    let outcomes: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| {
            for _ in (0..5000).take_while(|_| !is_done.load(Relaxed)) {
                assert!(ask(&url, "ASK { <http://example.org/1> ?p 0 }").1.contains("true"));
            }
        });
        let mut random = fastrand::Rng::with_seed(4);
        let mut query = || {
            sparql_smith::Query::arbitrary(&mut Unstructured::new(&(0..300).map(|_| random.u8(..)).collect::<Vec<_>>()))
                .ok()
        };
        let outcomes =
            (0..400).filter_map(|_| query()).map(|query| (ask(&url, &query.to_string()), query.to_string())).collect();
        is_done.store(true, Relaxed);
        outcomes
    });
    for ((status, body), query) in &outcomes {
        assert!(*status == 200 || ([400, 422, 504].contains(status) && !body.is_empty()), "{status} {body}\n{query}");
    }
    assert!(outcomes.iter().filter(|((status, _), _)| *status == 200).count() > 100);
}
