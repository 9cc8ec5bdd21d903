use super::*;

const A: NodeId = NodeId::new(0);
const B: NodeId = NodeId::new(1);
const C: NodeId = NodeId::new(2);
const A_TO_B: Link = Link { from: A, to: B };

fn started(absent: &[NodeId]) -> FaultState {
    let mut state = FaultState::new(3, absent);
    state.ids().for_each(|process| drop(state.start(process)));
    state
}

#[test]
fn a_crash_is_told_to_every_live_peer() {
    assert_eq!(
        started(&[C]).apply(Change::Process(A, Transition::Crash)),
        [Effect::Reset(A, Cause::Crash), Effect::Notify(A_TO_B, Notice::Down)]
    );
}

#[test]
fn a_process_that_restarts_is_announced_first_and_then_hears_who_is_down() {
    let mut state = started(&[C]);
    state.apply(Change::Process(A, Transition::Crash));
    assert_eq!(
        state.apply(Change::Process(A, Transition::Restart)),
        [
            Effect::Notify(A_TO_B, Notice::Up),
            Effect::Step(A, Cause::Restart),
            Effect::Step(A, Cause::PeerDown(C))
        ]
    );
}

#[test]
fn messages_to_a_restarted_process_are_lost_until_the_sender_has_heard_of_its_return() {
    let mut state = started(&[]);
    let before = state.clone();
    for transition in [Transition::Crash, Transition::Restart] {
        state.apply(Change::Process(A, transition));
        assert!(!state.carries(A_TO_B.reversed()));
    }
    assert!(state.carries(A_TO_B));
    for to in [B, C] {
        let link = Link { from: A, to };
        assert_eq!(state.hear(link, Notice::Down), Some(Cause::PeerDown(A)));
        assert_eq!(state.hear(link, Notice::Up), Some(Cause::PeerUp(A)));
    }
    assert_eq!(state, before);
}

#[test]
fn an_algorithm_is_told_only_of_a_change_of_belief() {
    let mut state = started(&[]);
    assert_eq!(state.hear(A_TO_B, Notice::Suspect), Some(Cause::PeerDown(A)));
    state.apply(Change::Process(A, Transition::Crash));
    assert_eq!(state.hear(A_TO_B, Notice::Down), None);
    assert_eq!(state.hear(A_TO_B, Notice::Trust), None);
}

#[test]
fn a_cut_loses_one_way_and_a_pause_loses_nothing() {
    let mut state = started(&[]);
    state.apply(Change::Cut(A_TO_B));
    state.apply(Change::Process(A, Transition::Pause));
    assert!(!state.carries(A_TO_B) && state.carries(A_TO_B.reversed()));
    assert_eq!(state.resumed().healed(), started(&[]));
}

#[test]
fn a_lone_side_is_cut_off_from_all_the_rest() {
    let a_to_c = Link { from: A, to: C };
    assert_eq!(Link::across(&[vec![A]], 3), [A_TO_B, A_TO_B.reversed(), a_to_c, a_to_c.reversed()]);
    assert_eq!(Link::across(&[vec![A], vec![B]], 3), [A_TO_B, A_TO_B.reversed()]);
}
