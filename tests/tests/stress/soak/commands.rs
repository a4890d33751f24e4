//! Every command of the soak, with how often it is given.

use std::time::Duration;

use loop_audio::{
    Absorption, Action, Arrangement, Bars, Bpm, Bus, Cone, Ducking, Emitter, Error, Falloff, Grid,
    Instrument, Meter, Pan, Phase, Quantize, RecordingId, Room, Semitones, TakePlan, Volume, When,
};

use super::player::Player;

type Outcome = Result<(), Error>;

pub struct Command {
    pub name: &'static str,
    pub weight: usize,
    pub leaves_takes_alone: bool,
    pub run: fn(&mut Player) -> Outcome,
}

const fn keeps_takes(
    name: &'static str,
    weight: usize,
    run: fn(&mut Player) -> Outcome,
) -> Command {
    Command { name, weight, leaves_takes_alone: true, run }
}

const fn alters_takes(
    name: &'static str,
    weight: usize,
    run: fn(&mut Player) -> Outcome,
) -> Command {
    Command { name, weight, leaves_takes_alone: false, run }
}

pub const COMMANDS: &[Command] = &[
    keeps_takes("strike", 200, |it| it.note(false)),
    keeps_takes("press", 200, |it| it.note(true)),
    keeps_takes("release", 300, Player::release),
    keeps_takes("pedal", 80, |it| it.instrument().set_pedal(it.one_in(3))),
    keeps_takes("preset", 1, Player::swap_preset),
    keeps_takes("read", 100, Player::read),
    keeps_takes("metronome", 10, |it| it.queue(|it| Ok(Action::Metronome(it.one_in(2))))),
    alters_takes("transport", 30, |it| it.queue(Player::transport)),
    alters_takes("stop after", 1, |it| it.engine.perform(Action::StopAfter(1))),
    alters_takes("tempo", 40, |it| it.queue(Player::tempo)),
    alters_takes("tap", 3, |it| it.looper.tap()),
    alters_takes("meter", 2, |it| {
        it.now(|it| Ok(Action::Meter(Meter::new(it.pick(&[1, 3, 4, 7]), 8)?)))
    }),
    alters_takes("offset", 2, |it| {
        it.now(|it| Ok(Action::PlayerOffset(it.between(-0.2, 0.2).into())))
    }),
    alters_takes("record", 20, Player::record),
    alters_takes("finish take", 4, |it| it.queue(|_| Ok(Action::FinishTake))),
    alters_takes("cancel take", 2, |it| it.looper.cancel_take()),
    alters_takes("capture", 4, |it| it.looper.capture().map(drop)),
    alters_takes("cancel queued", 4, |it| {
        it.now(|it| Ok(it.pick(&[Action::CancelQueued, Action::CancelSwitch])))
    }),
    alters_takes("mix", 250, |it| it.queue(Player::mix)),
    alters_takes("edit recording", 40, |it| it.now(Player::edit_recording)),
    alters_takes("rename", 100, Player::rename),
    alters_takes("undo", 60, Player::undo),
    alters_takes("redo", 30, |it| it.restructure(Action::Redo)),
    alters_takes("edit section", 30, |it| it.edit_section().and_then(|edit| it.restructure(edit))),
    alters_takes("switch", 15, |it| it.queue(|it| Ok(Action::Switch(it.section().into())))),
    alters_takes("arrange", 4, Player::arrange),
    alters_takes("follow arrangement", 2, |it| it.queue(|_| Ok(Action::FollowArrangement))),
    keeps_takes("add emitter", 10, Player::add_emitter),
    keeps_takes("move emitter", 600, |it| it.emitter().move_to(it.position())),
    keeps_takes("place emitter", 50, |it| it.emitter().place(it.position())),
    keeps_takes("move listener", 200, |it| {
        it.engine.listener().move_to(it.position(), it.facing())
    }),
    keeps_takes("route", 20, Player::route),
    keeps_takes("acoustics", 20, |it| it.now(Player::acoustics)),
    keeps_takes("occlusion", 50, |it| it.emitter().set_occlusion(it.between(0.0, 1.0))),
    keeps_takes("shape emitter", 10, Player::shape_emitter),
    keeps_takes("room", 5, Player::room),
    keeps_takes("duck", 2, Player::duck),
    keeps_takes("change cue", 60, Player::change_cue),
    keeps_takes("cue", 40, Player::cue),
    keeps_takes("stop cue", 40, |it| it.cues.pop().map_or(Ok(()), |cue| cue.stop())),
    keeps_takes("schemes", 10, |it| it.now(Player::schemes)),
    alters_takes("hold scene", 10, |it| it.now(Player::hold_scene)),
    keeps_takes("bus", 40, |it| it.now(Player::bus)),
];

type Choice = Result<Action, Error>;

impl Player {
    fn now(&mut self, choose: fn(&mut Self) -> Choice) -> Outcome {
        let action = choose(self)?;
        self.engine.perform(action)
    }

    fn queue(&mut self, choose: fn(&mut Self) -> Choice) -> Outcome {
        let (action, when) = (choose(self)?, self.when());
        self.looper.queue(when, action)
    }

    fn when(&mut self) -> When {
        self.pick(&[When::Now, When::Now, When::NextBeat, When::NextBar, When::NextCycle])
    }

    fn instrument(&mut self) -> Instrument {
        self.pick(&self.instruments.clone())
    }

    /// Picks a section name, which may or may not be in the song.
    fn section(&mut self) -> &'static str {
        self.pick(&["main", "verse", "chorus", "bridge"])
    }

    fn recording(&mut self) -> RecordingId {
        let recordings = self.unprotected();
        recordings.get(self.below(recordings.len())).map_or(RecordingId(0), |it| it.id)
    }

    fn emitter(&mut self) -> Emitter {
        self.pick(&self.emitters.clone())
    }

    fn position(&mut self) -> [f32; 3] {
        let reach = self.pick(&[0.0, 1e-20, 2.0, 2.0, 50.0, 1e9]);
        [(); 3].map(|()| self.between(-reach, reach))
    }

    fn facing(&mut self) -> [f32; 4] {
        let (sin, cos) = self.between(-4.0, 4.0).sin_cos();
        [0.0, sin, 0.0, cos]
    }

    fn quantize(&mut self) -> Option<Quantize> {
        let grid: Grid = self.pick(&["1/4", "1/8T", "1/32"]).parse().unwrap();
        self.one_in(2).then(|| grid.into())
    }

    fn note(&mut self, sustained: bool) -> Outcome {
        let (instrument, velocity) = (self.instrument(), self.between(0.01, 1.0));
        let is_kit = instrument.name() == "kit";
        let key = if is_kit { self.pick(&[36, 38, 42, 46]) } else { 30 + self.below(60) as u8 };
        match sustained {
            true => self.held.push(instrument.press(key, velocity)?),
            false => instrument.strike(key, velocity)?,
        }
        self.strokes.push((instrument.name().into(), key, velocity.to_bits(), sustained));
        Ok(())
    }

    fn release(&mut self) -> Outcome {
        let index = self.below(self.held.len());
        if self.one_in(50) {
            self.instrument().release_all();
        } else if index < self.held.len() {
            self.held.swap_remove(index).release();
        }
        Ok(())
    }

    fn swap_preset(&mut self) -> Outcome {
        let (keyboard, preset) = (1 + self.below(2), self.pick(&self.keyboards.clone()));
        self.instruments[keyboard].set_preset(preset)
    }

    fn read(&mut self) -> Outcome {
        assert!((0.0..=1.0).contains(&self.looper.t()));
        assert!(self.engine.mixer().level(Bus::Master).is_finite());
        if self.one_in(20) {
            assert!(
                self.looper.upcoming(Duration::from_millis(200)).is_sorted_by_key(|it| it.frame)
            );
        }
        Ok(())
    }

    fn transport(&mut self) -> Choice {
        let seek = Action::Seek(Phase::new(self.between(0.0, 1.0).into())?);
        Ok(match self.one_in(3) {
            true => self.pick(&[Action::Pause, Action::Stop, seek]),
            false => Action::Play,
        })
    }

    fn tempo(&mut self) -> Choice {
        let tempo =
            if self.one_in(20) { self.pick(&[1.0, 999.0]) } else { self.between(60.0, 300.0) };
        Ok(Action::Tempo(Bpm::new(tempo.into())?))
    }

    fn record(&mut self) -> Outcome {
        let plan = TakePlan {
            when: self.when(),
            on_first_note: self.one_in(5),
            count_in: self.one_in(8).into(),
            takes: self.pick(&[1, 1, 3]),
            overdub: self.one_in(5).then(|| self.recording()),
            quantize: self.quantize(),
            free: self.one_in(6),
            exact: self.one_in(4),
        };
        self.looper.record(plan).map(drop)
    }

    fn mix(&mut self) -> Choice {
        let id = self.recording();
        Ok(match self.below(5) {
            0 => Action::Mute(id, self.one_in(2)),
            1 => Action::Solo(id, self.one_in(8)),
            2 => Action::Volume(id, Volume::new(self.between(0.0, 4.0))?),
            3 => Action::Pan(id, Pan::new(self.between(-1.0, 1.0))?),
            _ => Action::Transpose(id, Semitones::new(self.between(-48.0, 48.0) as i8)?),
        })
    }

    fn edit_recording(&mut self) -> Choice {
        let (id, from, to) = (self.recording(), self.instrument(), self.instrument());
        Ok(match self.below(10) {
            0 => Action::Delete(id),
            1..5 => Action::SwapInstrument(id, from.name().into(), to.name().into()),
            _ => Action::Quantize(id, self.quantize()),
        })
    }

    /// Renames a recording. The name is always new, so this is sure to add a step of undo.
    fn rename(&mut self) -> Outcome {
        let id = self.recording();
        self.looper.rename(id, &self.commands.to_string())?;
        self.undoable_edits += 1;
        Ok(())
    }

    fn undo(&mut self) -> Outcome {
        if self.undoable_edits == 0 {
            return self.rename();
        }
        self.undoable_edits -= 1;
        self.last_undo = Some(self.output.seconds());
        self.restructure(Action::Undo)
    }

    fn edit_section(&mut self) -> Choice {
        let (name, other) = (self.section().into(), self.section().into());
        let bars = Bars::new(self.pick(&[1, 1, 2]))?;
        Ok(match self.below(12) {
            0 => Action::CopySection(name, other),
            1 => Action::RenameSection(name, other),
            2 => Action::MoveSection(name, self.below(8)),
            3 => Action::ClearSection(name),
            4 => Action::Double(name),
            5 => Action::DeleteSection(name),
            6..9 => Action::AddSection(name, bars),
            _ => Action::Bars(name, bars),
        })
    }

    fn arrange(&mut self) -> Outcome {
        let steps = (0..self.below(4)).map(|_| (self.section(), self.pick(&[1, 2])));
        let arrangement =
            Arrangement { steps: Arrangement::new(steps).steps, repeat: self.one_in(2) };
        self.looper.set_arrangement(arrangement)
    }

    fn add_emitter(&mut self) -> Outcome {
        let position = self.position();
        self.emitters.insert(0, self.engine.add_emitter(position)?);
        self.emitters.truncate(6);
        Ok(())
    }

    fn route(&mut self) -> Outcome {
        let (emitter, id) = (self.one_in(4).then(|| self.emitter()), self.recording());
        match self.below(3) {
            0 => self.looper.set_emitter(id, emitter.as_ref()),
            1 => self.instrument().set_emitter(emitter.as_ref()),
            _ => self.instrument().set_doppler(self.one_in(2)),
        }
    }

    fn acoustics(&mut self) -> Choice {
        Ok(match self.below(6) {
            0 => Action::Headphones(self.one_in(8)),
            1 => Action::Falloff(self.pick(&[Falloff::Gentle, Falloff::Power, Falloff::Inverse])),
            2 => Action::Rolloff(self.pick(&[0.0, 1.0, 1000.0])),
            3 => Action::Floor(self.between(0.0, 1.0)),
            4 => Action::DopplerScale(self.pick(&[0.0, 1.0, 1000.0])),
            _ => Action::DistanceScale(self.pick(&[1e-6, 1.0, 1e6])),
        })
    }

    fn shape_emitter(&mut self) -> Outcome {
        let (emitter, inner) = (self.emitter(), self.between(0.0, 360.0));
        emitter.set_size(self.between(0.0, 5.0))?;
        emitter.set_range(self.one_in(2).then(|| self.between(0.1, 50.0)))?;
        emitter.set_cone(self.one_in(2).then_some(Cone { inner, outer: 360.0, gain: 0.1 }))?;
        emitter.aim(self.position())
    }

    fn room(&mut self) -> Outcome {
        let size = [(); 3].map(|()| self.between(0.5, 60.0));
        let room = Room::new(size, Absorption([(); 3].map(|()| self.between(0.5, 1.0))));
        self.engine.listener().set_room((!self.one_in(3)).then_some(room))
    }

    fn duck(&mut self) -> Outcome {
        let (bus, ducking) =
            (self.pick(&[Bus::Music, Bus::Instruments]), self.one_in(2).then(Ducking::default));
        self.engine.mixer().set_ducking(bus, Bus::Effects, ducking)
    }

    fn change_cue(&mut self) -> Outcome {
        let (choice, value, position) =
            (self.pick(&[0, 1, 2, 3, 4]), self.between(0.25, 4.0), self.position());
        let Some(cue) = self.cues.last() else { return Ok(()) };
        match choice {
            0 => cue.set_pitch(value),
            1 => cue.set_low_pass(Some(1000.0 * value)),
            2 => cue.move_to(position),
            3 => cue.set_paused(true).and(cue.fade_out(value)),
            _ => cue.set_volume(value - 0.25),
        }
    }

    fn cue(&mut self) -> Outcome {
        let (scene, emitter, position) = (self.scene.clone(), self.emitter(), self.position());
        let cue = scene.cue(self.pick(&["step", "hit", "pickup", "fire"]))?;
        let cue = cue.volume(self.between(0.0, 4.0)).when(self.when());
        let cue =
            self.pick(&[cue, cue, cue.distance(30.0), cue.at(&emitter), cue.position(position)]);
        self.cues.push(cue.play()?);
        Ok(())
    }

    fn schemes(&mut self) -> Choice {
        let scheme = loop_audio::SoundRef::Name(self.pick(&["day", "night", "victory"]).into());
        Ok(match self.below(5) {
            0 => Action::Schemes(vec![scheme]),
            1 => Action::Schemes(vec![]),
            2 => Action::Hour(self.below(24) as u8),
            3 => Action::Combat(self.one_in(3)),
            _ => Action::StopScene,
        })
    }

    fn hold_scene(&mut self) -> Choice {
        let held = self.one_in(6);
        Ok(self.pick(&[Action::PauseScene(held), Action::PauseMusic(held), Action::Sound(!held)]))
    }

    fn bus(&mut self) -> Choice {
        let bus =
            self.pick(&[Bus::Master, Bus::Instruments, Bus::Effects, Bus::Ambience, Bus::Music]);
        let level = Volume::new(self.between(0.0, 4.0))?;
        let send = if self.one_in(10) { level } else { Volume::SILENT };
        Ok(match self.below(5) {
            0 => Action::BusVolume(bus, level),
            1 => Action::LowPass(bus, self.pick(&[None, None, Some(20.0), Some(20_000.0)])),
            2 => Action::Reverb(bus, send),
            3 => Action::Delay(bus, send),
            _ => Action::Echo(self.between(0.125, 4.0), self.between(0.0, 0.89)),
        })
    }
}
