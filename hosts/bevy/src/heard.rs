//! The engine's events, raised on the frame on which their sound reaches the player.

use std::{collections::HashMap, sync::Arc};

use bevy_app::App;
use bevy_ecs::prelude::*;
use loop_audio::{CueEndEvent, CueEvent, Events, LooperEvent, MachineEvent, NoteEvent, NoteId};

use crate::{Instrument, Loopwood, PoseTime, announce, cue::Started};

/// Raised on an instrument's entity when a live or replayed note starts or is released. A release
/// is raised on the same entity as its start, even if that entity has been despawned.
#[derive(Clone, Debug, PartialEq, EntityEvent, Message)]
pub struct NoteHeard {
    /// The [`Instrument`].
    pub entity: Entity,
    /// The note.
    pub note: NoteEvent,
}

/// A beat, whether or not the metronome clicks.
#[derive(Event, Message, Clone, Copy, Debug, PartialEq)]
pub struct TickHeard {
    /// The bar of the cycle, from 0. It is negative in a count-in.
    pub bar: i32,
    /// The beat of the bar, from 0.
    pub beat: u8,
}

/// Another section has begun.
#[derive(Event, Message, Clone, Debug, PartialEq)]
pub struct SectionHeard {
    /// The section's name.
    pub name: Arc<str>,
}

/// Any event of the looper, ticks and sections included.
#[derive(Clone, Copy, Debug, PartialEq, Event, Message)]
pub struct LooperHeard(pub LooperEvent);

/// A cue or a scheme's line starts.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct CueHeard(pub CueEvent);

/// Any cue has finished, has been stopped, or will never start.
#[derive(Clone, Debug, PartialEq, Event, Message)]
pub struct CueEndHeard(pub CueEndEvent);

/// Raised on an entity when the sound of its [`Cue`](crate::Cue) has ended.
#[derive(Clone, Copy, Debug, PartialEq, EntityEvent, Message)]
pub struct CueEnded {
    /// The entity that has the cue.
    pub entity: Entity,
}

#[derive(Resource)]
pub(crate) struct EngineEvents(pub Events<loop_audio::Event>);

pub(crate) fn register(app: &mut App) {
    app.add_message::<NoteHeard>().add_message::<TickHeard>().add_message::<SectionHeard>();
    app.add_message::<LooperHeard>().add_message::<CueHeard>();
    app.add_message::<CueEndHeard>().add_message::<CueEnded>();
}

pub(crate) fn raise(
    mut commands: Commands,
    mut events: ResMut<EngineEvents>,
    mut sounding: Local<HashMap<NoteId, Vec<Entity>>>,
    instruments: Query<(Entity, &Instrument)>,
    cues: Query<(Entity, &Started)>,
    engine: Res<Loopwood>,
    time: Res<PoseTime>,
) {
    for event in events.0.drain_heard_by(time.get()) {
        match event {
            loop_audio::Event::Note(note) => {
                let entities = if note.is_start() {
                    let own = instruments.iter().filter(|(_, it)| it.name == note.instrument);
                    let own = own.map(|(entity, _)| entity).collect();
                    sounding.entry(note.id).insert_entry(own).get().clone()
                } else {
                    sounding.remove(&note.id).unwrap_or_default()
                };
                for entity in entities {
                    announce(&mut commands, NoteHeard { entity, note: note.clone() });
                }
            }
            loop_audio::Event::Cue(cue) => announce(&mut commands, CueHeard(cue)),
            loop_audio::Event::CueEnd(end) => {
                if let Some((entity, _)) = cues.iter().find(|(_, it)| it.id() == Some(end.id)) {
                    announce(&mut commands, CueEnded { entity });
                }
                announce(&mut commands, CueEndHeard(end));
            }
            loop_audio::Event::Looper(event) => {
                announce(&mut commands, LooperHeard(event));
                raise_tick_or_section(event.kind, &mut commands, &engine);
            }
            _ => {}
        }
    }
}

fn raise_tick_or_section(event: MachineEvent, commands: &mut Commands, engine: &Loopwood) {
    match event {
        MachineEvent::Tick { bar, beat } => announce(commands, TickHeard { bar, beat }),
        MachineEvent::Section(id) => {
            if let Some(section) = engine.looper().song().section_by_id(id) {
                announce(commands, SectionHeard { name: section.name().clone() });
            }
        }
        _ => {}
    }
}
