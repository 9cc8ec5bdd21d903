use std::io::{Read, Write};
use std::net::TcpStream;

use mutexlab_algorithms::{Central, Lamport};
use mutexlab_check::AnyAlgorithm;
use mutexlab_harness::{Finding, Verdict};
use serde_json::{Value, json};

use super::*;

/// Node 0 asks the server, which has the id 2, and enters.
const ENTRY: [&str; 3] = ["request 0", "deliver 0 -> 2 request", "deliver 2 -> 0 grant"];

fn open(algorithm: AnyAlgorithm, verify: Verifier, scenario: &str) -> Session {
    Session::new(algorithm, verify, &scenario.parse().unwrap(), "play".to_owned()).unwrap()
}

fn central(steps: &str) -> Session {
    open(AnyAlgorithm::of::<Central>(), Box::new(|_| ()), &format!("nodes 2\n{steps}"))
}

fn request(want: impl Into<Value>, steps: &[&str]) -> String {
    json!({ "want": want.into(), "steps": steps }).to_string()
}

fn ask(session: &Session, want: impl Into<Value>, steps: &[&str]) -> Value {
    serde_json::from_str(&session.answer(request(want, steps).as_bytes()).unwrap()).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(text).collect()
}

#[test]
fn the_usual_steps_serve_a_request_and_the_saved_scenario_replays_them() {
    let session = central("");
    for taken in 1..ENTRY.len() {
        assert_eq!(ask(&session, "offers", &ENTRY[..taken])["usual"], ENTRY[taken]);
    }
    assert_eq!(ask(&session, "run", &ENTRY)["frames"][3]["cards"][0]["condition"], "inside");
    let saved = session.answer(request("scenario", &ENTRY).as_bytes()).unwrap();
    assert_eq!(open(AnyAlgorithm::of::<Central>(), Box::new(|_| ()), &saved).last_step(), 3);
}

#[test]
fn every_offer_can_be_taken_and_a_holder_is_not_offered_a_request() {
    let session = central("");
    let steps = [&ENTRY[..], &["request 1"]].concat();
    let offers = ask(&session, "offers", &steps);
    let lines: Vec<&str> =
        offers["all"].as_array().unwrap().iter().map(|offer| text(&offer["line"])).collect();
    assert!(lines.contains(&"release 0") && !lines.contains(&"request 0"), "{lines:?}");
    for line in lines {
        let run = ask(&session, "run", &[&steps[..], &[line]].concat());
        assert!(run["total"].as_u64() > Some(4), "{line}");
    }
}

#[test]
fn only_the_judged_run_looks_for_a_waiter_that_is_stuck() {
    let (session, steps) = (central(""), ["request 0", "lose 0 -> 2 request"]);
    assert!(text(&ask(&session, "run", &steps)["ending"]).starts_with("ok"));
    assert!(text(&ask(&session, "judged-run", &steps)["ending"]).starts_with("stuck"));
}

#[test]
fn the_steps_that_the_checker_finds_go_on_from_those_that_were_taken() {
    // Lamport's algorithm needs FIFO links.
    let session =
        open(AnyAlgorithm::of::<Lamport>(), Box::new(|_| ()), "nodes 2\nnetwork unordered");
    let answer = ask(&session, json!({ "outlook": 0 }), &["request 0"]);
    let steps = [vec!["request 0"], texts(&answer["steps"])].concat();
    assert!(text(&answer["text"]).starts_with("Yes."), "{answer}");
    assert!(ask(&session, "judged-run", &steps)["violation"].is_object(), "{answer}");
}

#[test]
fn a_program_that_has_failed_is_never_found_sound() {
    let lapse = Finding::new(Verdict::Misuse, Vec::new(), "it changed its answer".to_owned());
    let verify: Verifier = Box::new(move |finding| *finding = Some(lapse.clone()));
    let session = open(AnyAlgorithm::of::<Central>(), verify, "nodes 2");
    for want in ["run", "judged-run"] {
        assert_eq!(ask(&session, want, &ENTRY)["ending"], "misuse: it changed its answer");
    }
    let answer = ask(&session, json!({ "outlook": 0 }), &ENTRY);
    assert_eq!(answer["text"], "It has gone wrong already: it changed its answer.");
}

#[test]
fn a_request_can_choose_only_single_steps_that_are_possible() {
    let session = central("");
    for (request, cause) in [
        (request("run", &["algorithm ./lock.py"]), "one single step"),
        (request("run", &["settle"]), "one single step"),
        (request("run", &["request 0\nrequest 1"]), "one single step"),
        (request("run", &["release 0"]), "release 0"),
        (request("run", &["cut 0 -> 1"; 2001]), "2001 steps"),
        (request(json!({ "outlook": 99 }), &[]), "no question 99"),
        (request("everything", &[]), "not a request of the page"),
    ] {
        let error = session.answer(request.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// The status with which the server at `socket` answers.
fn status(socket: &str, start: &str, host: &str, origin: Option<&str>, body: &str) -> u16 {
    let origin = origin.map_or(String::new(), |origin| format!("Origin: {origin}\r\n"));
    let mut stream = TcpStream::connect(socket).unwrap();
    let head = format!("{start} HTTP/1.1\r\nHost: {host}\r\n{origin}Connection: close\r\n");
    write!(stream, "{head}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    let mut opening = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut opening).unwrap();
    str::from_utf8(&opening).unwrap()["HTTP/1.1 ".len()..].parse().unwrap()
}

#[test]
fn the_server_listens_on_loopback_and_answers_only_its_own_page() {
    let server = Server::start(central("request 0"), 0, 1).unwrap();
    let page = server.address().strip_suffix("/#step=1").unwrap();
    let socket = page.strip_prefix("http://").unwrap();
    assert!(socket.starts_with("127.0.0.1:"), "{socket}");

    let (sound, impossible) = (request("run", &ENTRY), request("run", &["release 0"]));
    let huge = " ".repeat((1 << 20) + 1);
    for (start, host, origin, body, expected) in [
        ("GET /", socket, None, "", 200),
        ("POST /ask", socket, Some(page), &sound, 200),
        // A tunnel has a port of its own.
        ("POST /ask", "localhost:9", Some("http://localhost:9"), &sound, 200),
        ("POST /ask", socket, None, &sound, 403),
        ("POST /ask", socket, Some("http://other.test"), &sound, 403),
        ("POST /ask", socket, Some("http://127.0.0.1:9"), &sound, 403),
        ("POST /ask", "other.test", Some("http://other.test"), &sound, 403),
        ("GET /", "localhost.other.test", None, "", 403),
        ("GET /ask", socket, Some(page), "", 404),
        ("POST /ask", socket, Some(page), &impossible, 422),
        ("POST /ask", socket, Some(page), &huge, 413),
    ] {
        let status = status(socket, start, host, origin, body);
        assert_eq!(status, expected, "{start} for {host} from {origin:?}");
    }
}
