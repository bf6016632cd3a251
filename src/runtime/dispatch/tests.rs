use std::sync::{Arc, Mutex};
use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::base::testing::seeded;
use crate::model::config::{Config, Places};
use crate::model::hook::{Hook, HookError};
use crate::model::manifest::{DEFAULT_TIMEOUT, Manifest};

#[derive(Clone, Debug, PartialEq)]
enum Act {
    Answer(Flow),
    Fail,
    Panic,
    Hang,
}

/// Appends its name to `content`, then acts.
struct Actor(Manifest, Act);

impl Hook for Actor {
    fn manifest(&self) -> &Manifest {
        &self.0
    }

    async fn handle(&self, event: &mut Event, _: &Context) -> Result<Flow, HookError> {
        event.context.set(
            "content",
            format!("{}{}", event.content().unwrap_or_default(), self.0.name),
        );
        event.messages.push(self.0.name.clone());
        match &self.1 {
            Act::Answer(flow) => Ok(flow.clone()),
            Act::Fail => Err("it broke".into()),
            // Unlike `panic!`, this prints nothing.
            Act::Panic => std::panic::resume_unwind(Box::new("it crashed")),
            Act::Hang => std::future::pending().await,
        }
    }
}

const GO_ON: Act = Act::Answer(Flow::Continue);

fn slot(name: &str, key: &str, act: Act) -> Slot {
    let policy = Policy {
        timeout: DEFAULT_TIMEOUT,
        priority: 0,
        fail_open: None,
        may_pause: true,
        stages_only: false,
    };
    Slot::new(Arc::new(Actor(Manifest::new(name, [key]), act)), policy)
}

/// Time is simulated, so deadlines pass at once.
fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(work)
}

async fn dispatch(slots: &[Slot], key: &str) -> (Report, Event) {
    let cx = Context::new(Config::new(Places::new("unused")));
    let mut event = Event::new(key, "session").with("content", "");
    (run(slots, &mut event, &cx).await, event)
}

#[test]
fn order_is_priority_then_family_then_discovery() {
    let mut slots = [
        slot("a", "command:new", GO_ON),
        slot("b", "command", GO_ON),
        slot("c", "command:new", GO_ON),
        slot("x", "command:stop", GO_ON),
    ];
    slots[2].policy.priority = 1;
    assert_eq!(
        block_on(dispatch(&slots, "command:new")).1.content(),
        Some("cba")
    );
}

#[test]
fn a_guard_that_fails_blocks_unless_it_fails_open() {
    for act in [Act::Fail, Act::Panic, Act::Hang] {
        let mut slots = [
            slot("a", "pre-process", act),
            slot("b", "pre-process", GO_ON),
        ];
        let (report, _) = block_on(dispatch(&slots, "pre-process"));
        assert_eq!((report.outcome, report.hooks.len()), (Outcome::Block, 1));
        assert!(
            report
                .text
                .unwrap()
                .starts_with("Blocked because the check \"a\"")
        );

        slots[0].policy.fail_open = Some(true);
        let (report, event) = block_on(dispatch(&slots, "pre-process"));
        assert_eq!(
            (report.outcome, event.content()),
            (Outcome::Continue, Some("b"))
        );
    }
}

#[test]
fn a_block_outranks_an_earlier_question_about_a_tool_call() {
    let key = "before_tool_call";
    let slots = [
        slot("a", key, Act::Answer(Flow::Confirm("sure?".into()))),
        slot("b", key, Act::Answer(Flow::Block("no".into()))),
    ];
    let (report, _) = block_on(dispatch(&slots, key));
    assert_eq!(
        (report.outcome, report.decided_by.as_deref()),
        (Outcome::Block, Some("b"))
    );
}

#[test]
fn a_wish_that_the_event_does_not_allow_is_a_warning() {
    let (report, _) = block_on(dispatch(
        &[slot("a", "command", Act::Answer(Flow::Block("no".into())))],
        "command:new",
    ));
    assert_eq!(
        (report.outcome, &report.hooks[0].warnings[0][..]),
        (Outcome::Continue, "`block` has no effect on command:new")
    );
}

#[test]
fn five_failures_pause_a_hook_for_a_while() {
    block_on(async {
        let slots = [slot("a", "command", Act::Fail)];
        let status = async || dispatch(&slots, "command:new").await.0.hooks[0].status;
        for _ in 0..5 {
            assert_eq!(status().await, Status::Failed);
        }
        assert_eq!(status().await, Status::Skipped);
        tokio::time::sleep(Duration::from_secs(31)).await;
        assert_eq!(
            [status().await, status().await],
            [Status::Failed, Status::Skipped]
        );
    });
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn exactly_the_edits_of_hooks_that_succeed_are_kept(
        acts in prop::collection::vec(prop::sample::select(vec![GO_ON, Act::Fail, Act::Panic, Act::Hang]), 0..8),
    ) {
        let slots: Vec<_> = acts.iter().enumerate().map(|(n, act)| slot(&n.to_string(), "post-process", act.clone())).collect();
        let (report, event) = block_on(dispatch(&slots, "post-process"));
        let kept: Vec<_> = (0..acts.len()).filter(|n| acts[*n] == GO_ON).map(|n| n.to_string()).collect();
        prop_assert_eq!(event.content().unwrap(), kept.concat());
        prop_assert_eq!(event.messages, kept);
        let expected = acts.iter().map(|act| match act {
            Act::Answer(_) => Status::Ok,
            Act::Hang => Status::Timeout,
            _ => Status::Failed,
        });
        prop_assert!(report.hooks.iter().map(|run| run.status).eq(expected));
    }

    #[test]
    fn an_event_waits_for_its_own_session_and_no_other(events in prop::collection::vec((0..3u8, 1..50u64), 1..200)) {
        let (queue, finished) = (SessionQueue::default(), Mutex::new(vec![0; events.len()]));
        block_on(async {
            let start = tokio::time::Instant::now();
            let (queue, finished) = (&queue, &finished);
            futures_util::future::join_all(events.iter().enumerate().map(async |(n, (session, millis))| {
                let mut place = queue.join(&session.to_string());
                place.wait().await;
                tokio::time::sleep(Duration::from_millis(*millis)).await;
                finished.lock().unwrap()[n] = start.elapsed().as_millis() as u64;
            }))
            .await;
        });
        let mut clocks = [0; 3];
        for ((session, millis), finished) in events.iter().zip(finished.into_inner().unwrap()) {
            clocks[*session as usize] += millis;
            prop_assert_eq!(finished, clocks[*session as usize]);
        }
    }
}
