//! Checks the ticket queue and the slots that carry cues and their changes without a lock, under
//! every interleaving and reordering that loom can make.

#[path = "../../../loop-audio/src/link/latest_values.rs"]
mod latest_values;
#[path = "../../../loop-audio/src/link/ticket_queue.rs"]
mod ticket_queue;

use latest_values::LatestValues;
use loom::{
    sync::{Arc, atomic},
    thread,
};

type TicketQueue = ticket_queue::TicketQueue<3>;

fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(model);
}

/// Pops every value that is ready, and checks that none is torn. Each was sent as three equal
/// words.
fn drain(queue: &TicketQueue, messages_taken: u64) -> Vec<u64> {
    let end = queue.end();
    let whole = |(_, [first, second, third]): (u64, [u64; 3])| {
        assert!(first == second && second == third, "a torn entry");
        first
    };
    std::iter::from_fn(|| queue.pop(messages_taken, end)).map(whole).collect()
}

fn on_a_thread<Shared: 'static, T: Send + 'static>(
    shared: &Arc<Shared>,
    work: impl FnOnce(&Shared) -> T + Send + 'static,
) -> thread::JoinHandle<T> {
    let shared = shared.clone();
    thread::spawn(move || work(&shared))
}

/// Drains the queue while the senders run. Loom finds the reader's races only if the reader starts
/// after the senders, on its own thread.
fn race_to_drain(queue: &Arc<TicketQueue>) -> Vec<u64> {
    on_a_thread(queue, |it| drain(it, 0)).join().unwrap()
}

#[test]
fn what_is_accepted_arrives_once_and_whole_while_slots_are_used_again() {
    check(|| {
        let queue = Arc::new(TicketQueue::new(1, 0));
        let senders =
            [1, 2].map(|value| on_a_thread(&queue, move |it| it.push([value; 3]).map(|_| value)));
        let mut taken = race_to_drain(&queue);
        let sent: Vec<_> = senders.into_iter().filter_map(|it| it.join().unwrap()).collect();
        taken.extend(drain(&queue, 0));
        taken.sort();
        assert!(!sent.is_empty());
        assert_eq!(taken, sent);
    });
}

#[test]
fn a_stop_gets_into_a_full_queue_after_its_cue_and_overwrites_nothing() {
    let play_and_stop = |queue: &TicketQueue, cue: u64| {
        queue.reserve().then_some(())?;
        let played = queue.push([cue; 3]).map(|_| queue.push_reserved([cue + 1; 3]));
        queue.end_reservation();
        played.map(|()| [cue, cue + 1])
    };
    check(move || {
        let queue = Arc::new(TicketQueue::new(1, 1));
        let sender = on_a_thread(&queue, move |it| [10, 20].map(|cue| play_and_stop(it, cue)));
        let mut taken = race_to_drain(&queue);
        let sent: Vec<_> = sender.join().unwrap().into_iter().flatten().flatten().collect();
        taken.extend(drain(&queue, 0));
        assert_eq!(taken, sent);
    });
}

#[test]
fn an_entry_and_a_message_never_wait_for_each_other() {
    check(|| {
        let queue = Arc::new(TicketQueue::new(2, 0));
        let cue = on_a_thread(&queue, |it| it.push([1; 3]));
        let message = on_a_thread(&queue, |it| {
            let waits_for = it.end();
            it.set_messages_sent(1);
            waits_for
        });
        let message_waits_for = message.join().unwrap();
        cue.join().unwrap();

        let mut taken = drain(&queue, 0);
        assert!(queue.has_taken(message_waits_for), "the message is stuck");
        taken.extend(drain(&queue, 1));
        assert_eq!(taken, [1]);
    });
}

#[test]
fn neither_an_entry_nor_a_message_overtakes_what_its_thread_sent_before() {
    check(|| {
        let queue = Arc::new(TicketQueue::new(2, 0));
        let sender = on_a_thread(&queue, |it| {
            it.push([1; 3]);
            let message_waits_for = it.end();
            it.set_messages_sent(1);
            it.push([2; 3]);
            message_waits_for
        });
        let mut before_the_message = race_to_drain(&queue);
        let message_waits_for = sender.join().unwrap();
        assert_eq!(queue.has_taken(message_waits_for), !before_the_message.is_empty());
        before_the_message.extend(drain(&queue, 0));
        assert_eq!((before_the_message, drain(&queue, 1)), (vec![1], vec![2]));
    });
}

/// Returns the owner, the number and the value of each piece of news.
fn take_news(values: &LatestValues<2>, is_ready: bool) -> Vec<(u64, usize, u32)> {
    let mut news = vec![];
    if values.has_news() {
        values.take(|_| is_ready, |owner, which, value| news.push((owner, which, value[0])));
    }
    news
}

#[test]
fn the_last_of_each_value_arrives_even_if_its_owner_was_not_ready_at_first() {
    for is_ready in [true, false] {
        check(move || {
            let values = Arc::new(LatestValues::new(1));
            let writer = on_a_thread(&values, |it| {
                let slot = it.claim(7).unwrap();
                [(0, 10), (1, 20), (0, 11)].map(|(which, value)| it.set(slot, which, &[value]))
            });
            let mut news = on_a_thread(&values, move |it| take_news(it, is_ready)).join().unwrap();
            assert!(is_ready || news.is_empty());
            writer.join().unwrap();
            news.extend(take_news(&values, true));
            let last = |which| news.iter().rfind(|it| it.1 == which).copied();
            assert_eq!([last(0), last(1)], [Some((7, 0, 11)), Some((7, 1, 20))]);
        });
    }
}

#[test]
fn a_slot_passes_to_a_new_owner_only_after_its_last_value_is_taken() {
    check(|| {
        let values = Arc::new(LatestValues::new(1));
        let writer = on_a_thread(&values, |it| {
            let visit = |owner: u32| {
                let slot = it.claim(owner.into())?;
                it.set(slot, 0, &[10 * owner]);
                it.close(slot);
                Some((owner.into(), 0, 10 * owner))
            };
            [1, 2].into_iter().filter_map(visit).collect::<Vec<_>>()
        });
        let mut news = on_a_thread(&values, |it| take_news(it, true)).join().unwrap();
        let sent = writer.join().unwrap();
        news.extend(take_news(&values, true));
        assert_eq!(news, sent);
        assert_eq!(values.claim(3), Some(0));
    });
}
