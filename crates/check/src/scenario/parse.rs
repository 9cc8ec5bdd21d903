//! Reads a scenario as people type and paste it.

use std::collections::VecDeque;
use std::str::FromStr;

use mutexlab_core::{NodeId, Phase, Timer};
use mutexlab_harness::setting::Target;
use mutexlab_harness::{BadInput, bad_input, names, refuse};

use super::statement::{Command, Expectation, Selector, Statement, Verb, kind_word};
use super::{NumberedStatement, Scenario, VERSION};

/// Each word that can begin a line, with an example of the line.
const FORMS: [(&str, &str); 26] = [
    ("version", "version 1"),
    ("title", "title Two requests cross"),
    ("algorithm", "algorithm raymond:tree=line"),
    ("nodes", "nodes 3"),
    ("network", "network fifo"),
    ("absent", "absent 2"),
    ("request", "request 0"),
    ("deliver", "deliver 0 -> 1"),
    ("release", "release 0"),
    ("expect", "expect inside 0"),
    ("note", "note Node 0 has the lower stamp."),
    ("settle", "settle"),
    ("crash", "crash 1"),
    ("restart", "restart 1"),
    ("join", "join 2"),
    ("leave", "leave 2"),
    ("pause", "pause 0"),
    ("resume", "resume 0"),
    ("lose", "lose 0 -> 1"),
    ("timer", "timer 0"),
    ("notify", "notify 0 about 1"),
    ("suspect", "suspect 1 at 0"),
    ("trust", "trust 1 at 0"),
    ("cut", "cut 0 -> 1"),
    ("heal", "heal 0 -> 1"),
    ("partition", "partition 0+1/2+3"),
];

const EXPECTATIONS: [&str; 12] = [
    "inside",
    "waiting",
    "idle",
    "entries",
    "messages",
    "in-flight",
    "quiet",
    "state",
    "ok",
    "unsafe",
    "stuck",
    "misuse",
];

impl FromStr for Scenario {
    type Err = BadInput;

    fn from_str(text: &str) -> Result<Self, BadInput> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines: Vec<_> = text.split(['\n', '\r']).map(split_keyword).collect();
        // Whatever stands above the version, such as the rest of a pasted report, may be prose.
        let version = lines.iter().position(|(keyword, _)| keyword == "version");
        if version.is_none() && lines[0].1.contains(" links: ") {
            refuse!(
                "this report of `check` holds no steps to replay; a finding from a simulation is \
                 repeated by the command at the report's end"
            );
        }
        let version = version.unwrap_or(0);
        let mut scenario = Self::default();
        for (index, (keyword, rest)) in lines.iter().enumerate() {
            let is_prose = index < version && !FORMS.iter().any(|(known, _)| known == keyword);
            if !keyword.is_empty() && !is_prose {
                let number = index + 1;
                let read = scenario.read(number, keyword, rest);
                read.map_err(|error| error.within(format_args!("line {number}")))?;
            }
        }
        if scenario == Self::default() {
            refuse!("the scenario is empty; it needs a header such as `nodes 2`, and then steps");
        }
        Ok(scenario)
    }
}

/// A line's first word and the rest, without the step's number. A comment has no first word.
fn split_keyword(line: &str) -> (String, &str) {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = match unnumbered.strip_prefix(['.', ')', ':', ' ', '\t']) {
        Some(step) if !step.trim().is_empty() => step.trim(),
        _ => line,
    };
    if line.starts_with('#') {
        return (String::new(), "");
    }
    let end = line.find(|c: char| c.is_whitespace() || ":=#".contains(c));
    let (keyword, rest) = line.split_at(end.filter(|&end| end > 0).unwrap_or(line.len()));
    let rest = rest.trim_start();
    (keyword.to_lowercase(), rest.strip_prefix([':', '=']).unwrap_or(rest).trim())
}

impl Scenario {
    fn read(&mut self, number: usize, keyword: &str, rest: &str) -> Result<(), BadInput> {
        let (keyword, example) = FORMS[names::find("step", keyword, &FORMS.map(|form| form.0))?];
        let bare = rest.split('#').next().unwrap_or_default().trim();
        let mut words = Words::new(bare, example);
        let mut add = |statement| self.statements.push(NumberedStatement { number, statement });
        match keyword {
            "title" => return set_once(&mut self.title, rest.to_owned(), keyword),
            "algorithm" => return set_once(&mut self.algorithm, bare.parse()?, keyword),
            "network" => return set_once(&mut self.network, bare.parse()?, keyword),
            "note" => {
                add(Statement::Note(rest.to_owned()));
                return Ok(());
            }
            "version" => check_version(words.number()?)?,
            "nodes" => set_once(&mut self.nodes, words.number()?, keyword)?,
            "absent" => self.absent.extend(words.ids()?),
            "expect" => add(Statement::Expect(words.expectation(bare)?)),
            _ => words.commands(keyword)?.into_iter().map(Statement::Do).for_each(add),
        }
        words.finish()
    }
}

fn check_version(version: usize) -> Result<(), BadInput> {
    if version != VERSION {
        refuse!("this mutexlab reads scenarios of version {VERSION}, not {version}");
    }
    Ok(())
}

fn set_once<T: PartialEq>(field: &mut Option<T>, value: T, name: &str) -> Result<(), BadInput> {
    if field.as_ref().is_some_and(|earlier| *earlier != value) {
        refuse!("`{name}` is given twice; keep one");
    }
    *field = Some(value);
    Ok(())
}

/// What is left of a line, as lower-case words without the punctuation that only helps the eye.
struct Words {
    rest: VecDeque<String>,
    example: &'static str,
}

impl Words {
    fn new(text: &str, example: &'static str) -> Self {
        let text = text.to_lowercase().replace("->", " ").replace('/', " / ");
        let is_separator = |c: char| c.is_whitespace() || ",;:+()→>".contains(c);
        let rest =
            text.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        Self { rest, example }
    }

    fn unexpected(&self, wanted: &str) -> BadInput {
        let found = self.rest.front().map_or("nothing".to_owned(), |word| format!("`{word}`"));
        bad_input!("expected {wanted} but found {found}; write it like `{}`", self.example)
    }

    fn finish(&self) -> Result<(), BadInput> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    /// Takes the next word if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(self.rest.front()?)?;
        self.rest.pop_front();
        Some(value)
    }

    fn skip(&mut self, any_of: &[&str]) -> bool {
        self.take(|word| any_of.contains(&word).then_some(())).is_some()
    }

    fn number<T: FromStr>(&mut self) -> Result<T, BadInput> {
        self.take(|word| word.parse().ok()).ok_or_else(|| self.unexpected("a whole number"))
    }

    fn ids(&mut self) -> Result<Vec<NodeId>, BadInput> {
        let id = |target| match target {
            Target::Node(node) => Ok(node),
            role => Err(bad_input!("name the {role} by its number here")),
        };
        self.targets()?.into_iter().map(id).collect()
    }

    fn maybe_target(&mut self) -> Option<Target> {
        self.skip(&["node", "nodes", "and"]);
        self.take(|word| match word {
            "holder" => Some(Target::Holder),
            "server" => Some(Target::Server),
            _ => word.parse().ok().map(|index: u32| NodeId::new(index as usize).into()),
        })
    }

    fn target(&mut self) -> Result<Target, BadInput> {
        self.maybe_target().ok_or_else(|| self.unexpected("a node's number, `holder` or `server`"))
    }

    /// One target or more.
    fn targets(&mut self) -> Result<Vec<Target>, BadInput> {
        let mut targets = vec![self.target()?];
        targets.extend(std::iter::from_fn(|| self.maybe_target()));
        Ok(targets)
    }

    fn targets_or_nobody(&mut self) -> Result<Vec<Target>, BadInput> {
        if self.skip(&["nobody", "none"]) { Ok(Vec::new()) } else { self.targets() }
    }

    fn link(&mut self) -> Result<(Target, Target), BadInput> {
        self.skip(&["from"]);
        let from = self.target()?;
        self.skip(&["to", "/"]);
        Ok((from, self.target()?))
    }

    fn end_of_link(&mut self) -> Result<Option<Target>, BadInput> {
        if self.skip(&["all", "*"]) { Ok(None) } else { self.target().map(Some) }
    }

    fn kind(&mut self) -> Option<String> {
        self.take(|word| word.starts_with(char::is_alphabetic).then(|| kind_word(word)))
    }

    fn selector(&mut self) -> Result<Selector, BadInput> {
        // The kind may also come first, as in `deliver reply from 1 to 0`.
        let links = ["from", "node", "all", "holder", "server"];
        let starts_with_link = self.rest.front().is_some_and(|word| links.contains(&&**word));
        let leading_kind = if starts_with_link { None } else { self.kind() };
        self.skip(&["from"]);
        let from = self.end_of_link()?;
        self.skip(&["to", "/"]);
        let to = self.end_of_link()?;
        let kind = leading_kind.or_else(|| self.kind());
        let skip = self.take(|word| word.parse::<usize>().ok()?.checked_sub(1)).unwrap_or(0);
        Ok(Selector { from, to, kind, skip })
    }

    /// `1 at 0`. The word between is needed, since either order could be meant without it.
    fn peer_and_observer(&mut self) -> Result<(Target, Target), BadInput> {
        let peer = self.target()?;
        if !self.skip(&["at", "by"]) {
            return Err(self.unexpected("`at`"));
        }
        Ok((peer, self.target()?))
    }

    fn is_just_all(&mut self) -> bool {
        self.rest.len() == 1 && self.skip(&["all", "*"])
    }

    fn commands(&mut self, keyword: &str) -> Result<Vec<Command>, BadInput> {
        let one = match keyword {
            "deliver" if self.is_just_all() => Command::DeliverAll,
            "deliver" => Command::Deliver(self.selector()?),
            "lose" => Command::Lose(self.selector()?),
            "settle" => Command::Settle,
            "timer" => {
                Command::Timer(self.target()?, self.take(|word| word.parse().ok().map(Timer)))
            }
            "notify" => {
                let node = self.target()?;
                self.skip(&["about", "of"]);
                Command::Notify { node, about: self.maybe_target() }
            }
            "suspect" => {
                self.peer_and_observer().map(|(peer, by)| Command::Suspect { peer, by })?
            }
            "trust" => self.peer_and_observer().map(|(peer, by)| Command::Trust { peer, by })?,
            "cut" => self.link().map(|(from, to)| Command::Cut(from, to))?,
            "heal" if self.rest.is_empty() || self.is_just_all() => Command::HealAll,
            "heal" => self.link().map(|(from, to)| Command::Heal(from, to))?,
            "partition" => self.partition()?,
            "release" if self.rest.is_empty() => Command::At(Verb::Release, Target::Holder),
            verb => {
                let verb = match verb {
                    "request" => Verb::Request,
                    "release" => Verb::Release,
                    transition => Verb::Transit(transition.parse()?),
                };
                return Ok(self
                    .targets()?
                    .into_iter()
                    .map(|node| Command::At(verb, node))
                    .collect());
            }
        };
        Ok(vec![one])
    }

    fn partition(&mut self) -> Result<Command, BadInput> {
        let mut sides = vec![self.targets()?];
        while self.skip(&["/", "|"]) {
            sides.push(self.targets()?);
        }
        Ok(Command::Partition(sides))
    }

    fn phase(&mut self) -> Option<Phase> {
        let phases = [Phase::Idle, Phase::Waiting, Phase::Inside];
        self.take(|word| phases.into_iter().find(|phase| phase.to_string() == word))
    }

    fn expectation(&mut self, text: &str) -> Result<Expectation, BadInput> {
        self.skip(&["verdict"]);
        if let Ok(nodes) = self.targets_or_nobody() {
            self.skip(&["is", "are"]);
            let phase = self.phase().ok_or_else(|| self.unexpected("inside, waiting or idle"))?;
            return Ok(Expectation::Phase(phase, nodes));
        }
        if let Some(phase) = self.phase() {
            return Ok(Expectation::Phase(phase, self.targets_or_nobody()?));
        }
        let word = self.rest.pop_front().ok_or_else(|| self.unexpected("what must hold"))?;
        Ok(match EXPECTATIONS[names::find("expectation", &word, &EXPECTATIONS)?] {
            "entries" => Expectation::Entries(self.targets_or_nobody()?),
            "messages" => Expectation::Messages(self.number()?, self.kind()),
            "in-flight" => Expectation::InFlight(self.selector()?),
            "quiet" => Expectation::Quiet,
            "state" => self.state(text)?,
            verdict => Expectation::Verdict(verdict.parse()?),
        })
    }

    fn state(&mut self, text: &str) -> Result<Expectation, BadInput> {
        self.example = "expect state 0 \"clock: 2\"";
        let node = self.target()?;
        let quoted = text.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"'));
        let quoted = quoted.ok_or_else(|| self.unexpected("a text in double quotes"))?;
        self.rest.clear();
        Ok(Expectation::State(node, quoted.to_owned()))
    }
}
