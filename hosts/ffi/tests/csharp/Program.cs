using System;
using System.Globalization;
using System.IO;
using System.Threading;
using Loopwood;

/// Plays the performance of examples/reference.rs to standard output, then checks the rest.
static class Program
{
    static void Main()
    {
        using (var output = new BinaryWriter(Console.OpenStandardOutput())) ALoopIsRecorded(output);
        AControllerIsSetAndReset();
        NotesAreEditedAndARegionIsRecorded();
        InterpolatedActionsIgnoreTheCulture();
        ASongLeavesAndReturnsAsText();
        TheInputIsRecordedAndBecomesAnInstrument();
        ACueMovesAndTellsOfItsEnd();
        ALoopIsSharedAndAGuestTakesItOver();
        AMidiClockStartsTheLoopAndANoteIsSent();
        RefusalsAreExceptions();
        AnEngineOutlivesItsLastReference();
        UnloadingScriptsFreesTheirEngines();
    }

    public static void Check(bool truth, string what)
    {
        if (!truth) throw new Exception("not so: " + what);
    }

    static void ALoopIsRecorded(BinaryWriter output)
    {
        Config config = Config.Default;
        config.Seed = 7;
        using (var engine = new Engine(config))
        {
            var audio = new float[2 * 480];
            Action<int> render = callbacks =>
            {
                while (callbacks-- > 0)
                {
                    Check(engine.Render(audio, 2) == Status.Ok, "it renders");
                    foreach (float sample in audio) output.Write(sample);
                }
            };

            engine.Scene.LoadBank("forest");
            Instrument drums = engine.FindInstrument("drums"), lead = engine.AddInstrument("flûte", "triangle");
            EventReader notes = lead.OpenEvents();
            drums.SetEmitter(engine.AddEmitter(new Vec3(2, 0, -1)));
            engine.Listener.Place(new Vec3(0, 0.5f, 0), new Quat(0, 0.6f, 0, 0.8f));
            engine.Listener.SetHeadphones(true);
            Surface pad = engine.Hands.AddPad(Face.Disc(0.2f, new Vec3(0, 1, 0), Quat.Identity), drums, "kick");
            engine.Looper.SetTempo(480);
            uint recording = engine.Looper.Record(When.Now);
            render(20);

            drums.Strike("snare", 0.8f);
            HeldNote held = lead.Press(48, 0.7f);
            render(20);

            held.Release();
            var touches = new StickTouch[4];
            engine.Hands.MoveStick(0, new Vec3(0, 1.02f, 0), touches, 1);
            int touched = engine.Hands.MoveStick(0, new Vec3(0, 0.98f, 0), touches, 1 + 1.0 / 64);
            Check(touched == 1 && touches[0].Surface == pad.Handle, "the stick strikes the pad");
            engine.Scene.Play("pickup", 0.5f, when: When.NextBeat);
            engine.Scene.SetSchemes("day");
            render(70);

            engine.Looper.SetVolume(recording, 0.5f);
            render(90);

            foreach (ulong frame in new ulong[] { 9600, 19200, 57600, 67200 })
            {
                Check(notes.TryRead(out EngineEvent note) && note.Frame == frame, "an event at " + frame);
                Check(note.Sustained && note.Replayed == frame > 48000, "live, then replayed");
                Check(engine.InstrumentOf(note.Instrument) == lead && lead.Name == "flûte", "on the lead");
            }
            engine.Looper.SetSolo(recording, true);
            var rows = new RecordingInfo[2];
            Check(engine.Looper.GetRecordings(rows) == 1 && rows[0].Notes == 3, "three notes are recorded");
            Check(rows[0].Solo && !rows[0].Muted && engine.NameOf(rows[0].Section) == "main", "its row");
            LooperState state = engine.Looper.State;
            Check(state.CanUndo && !state.CanRedo && state.Transport == Transport.Playing, "the state");
        }
    }

    static void AControllerIsSetAndReset()
    {
        using (var engine = new Engine())
        {
            Instrument lead = engine.AddInstrument("lead", "triangle");
            lead.SetController(11, 0.25f);
            Check(lead.GetController(11) == 0.25f, "the controller is set");
            lead.ResetController(11);
            Check(lead.GetController(11) == 1, "the controller has its default");
            Throws(() => lead.SetController(128, 0), Status.Refused, "128");
        }
    }

    static void NotesAreEditedAndARegionIsRecorded()
    {
        using (var engine = new Engine())
        {
            Instrument lead = engine.AddInstrument("lead", "triangle");
            Looper looper = engine.Looper;
            var notes = new NoteInfo[4];
            uint recording = looper.Insert(new NoteInfo(lead, 60, 1, 0.5f, 2));
            ulong added = looper.AddNote(recording, new NoteInfo(lead, 64, 0, 0.5f));
            Check(looper.GetNotes(recording, notes) == 2 && notes[0].Id == added, "the note is added");
            notes[1].Beat = 3;
            looper.ChangeNote(recording, notes[1]);
            looper.DeleteNote(recording, added);
            Check(looper.GetNotes(recording, notes) == 1 && notes[0].Beat == 3, "one moved note is left");
            Check(looper.GetProgress().Undo == UndoKind.Note, "undo would take back a note");

            Face floor = Face.Rectangle(1, 1, new Vec3(0, 0, 0), Quat.Identity);
            Surface field = engine.Hands.AddRegion(floor, 1, lead, "A4", new Axis(Expression.Pitch, -12, 12));
            engine.Hands.AddSlider(floor, 1, "InstrumentVolume(\"lead\", 0)", 0, 2);
            looper.Record(When.Now);
            Check(field.Place == null && lead.Level == 0, "nothing sounds yet");
            engine.Hands.MoveStick(0, new Vec3(0.25f, 0.5f, 0), new StickTouch[2]);
            lead.Press("C4", 1).Express(Expression.Brightness, 1);
            lead.Express(Expression.Controller, 0.5f, 1);
            Check(lead.Schedule("E4", 1, beat: 0.125) == 1, "the first scheduled note");
            engine.Render(new float[2 * 9600], 2);
            Check(field.Place.Value.X == 0.75f && lead.Level > 0, "the region plays");
            Check(looper.GetTakeNotes(notes) == 3, "the take has three notes");
            Check(engine.GetSetting("InstrumentVolume(\"lead\", 0)") == 1.5, "the slider sets the volume");
            engine.SetSetting("LowPass(Master, None)", 500);
            Check(engine.GetSetting("LowPass(Master, None)") == 500, "the filter is set");
            Check(engine.GetSetting("LowPass(Music, None)") == null, "another filter is off");
        }
    }

    static void InterpolatedActionsIgnoreTheCulture()
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        using (var engine = new Engine())
        {
            Instrument lead = engine.AddInstrument("a \"lead\" \\", "triangle");
            Emitter stage = engine.AddEmitter(new Vec3());
            engine.Perform($"Tempo({96.5})");
            engine.PerformAt($"Metronome({true})", 0);
            engine.Perform($"InstrumentPan({lead}, {-1e-5f})");
            engine.Perform($"LowPass({Bus.Music}, {null})");
            engine.Perform($"InstrumentEmitter({lead}, {stage})");
            engine.Perform($"Place({stage}, {new Vec3(0.5f, 0, -1)})");
            engine.Perform($"AddSection({lead.Name:quoted}, {4})");
            engine.Looper.SwitchTo(lead.Name);
            Check(engine.Looper.State.Tempo == 96.5 && engine.Looper.State.Metronome, "the values arrive");
            Check(engine.GetSetting(ActionText.Format($"InstrumentPan({lead}, 0)")) == -1e-5f, "a small one too");
            engine.SetSampleBudget(64);
            Check(engine.SampleBytes > 0, "the samples are counted");
        }
    }

    static void ASongLeavesAndReturnsAsText()
    {
        using (Engine engine = new Engine(), other = new Engine())
        {
            Instrument lead = engine.AddInstrument("flûte", "triangle");
            var notes = new NoteInfo[1000];
            for (int i = 0; i < notes.Length; i++) notes[i] = new NoteInfo(lead, 60, i / 128.0, 0.5f);
            uint recording = engine.Looper.Insert(notes);
            string song = engine.Looper.ToText();
            other.Looper.Parse(song);
            Check(song.Length > 10000 && other.Looper.GetNotes(recording, notes) == 1000, "every note is back");
            Check(other.InstrumentOf(notes[999].Instrument).Name == "flûte" && notes[999].Beat == 999 / 128.0, "whole");
            Check(engine.Looper.HasUnsavedWork, "taking the text does not mark the song as saved");
        }
    }

    static void TheInputIsRecordedAndBecomesAnInstrument()
    {
        using (var engine = new Engine())
        {
            float[] tone = new float[160], levels = new float[8], audio = new float[2 * 480];
            for (int i = 0; i < tone.Length; i++) tone[i] = 0.2f * (float)Math.Sin(2 * Math.PI * i / 40);
            engine.Input.Open(16000, 1);
            engine.Input.SetGain(2);
            engine.Input.SetThreshold(0.01f);
            engine.Input.SetMonitor(0);
            engine.Input.SetRoundTrip(0.02);
            uint recording = engine.Looper.Record(When.Now);
            for (int i = 0; i < 420; i++)
            {
                engine.RenderOffline(audio);
                Check(engine.Input.Write(i < 100 ? tone : new float[160], 160) == Status.Ok, "it takes the audio");
            }
            engine.Looper.GetOutline(recording, levels);
            Check(Math.Abs(levels[1] - 0.4) < 0.01 && levels[3] == 0, "the first second has the tone");
            Check(engine.Input.State.IsOpen && engine.Input.State.RoundTrip == 0.02, "the state");
            engine.Looper.MakeKeyboard(recording, "voix \"1\"").Press(60, 1);
            Throws(() => engine.Looper.ToText(), Status.Refused, "audio");

            uint added = engine.Looper.AddAudio("main", audio, 2, 48000, 0.0625);
            var rows = new RecordingInfo[2];
            Check(engine.Looper.GetRecordings(rows) == 2 && rows[1].Id == added && rows[1].HasAudio, "audio is added");
            engine.Looper.MakeKit(added, "slices").Strike(36, 1);
            Throws(() => engine.Input.OpenMicrophone(), Status.Refused, "LOOPWOOD_SILENT");
            engine.Input.Close();
            Check(engine.Input.Write(tone, 160) == Status.Refused, "a closed input takes nothing");
        }
    }

    static void ACueMovesAndTellsOfItsEnd()
    {
        using (var engine = new Engine())
        {
            engine.Scene.LoadBank("forest");
            EventReader events = engine.OpenEvents();
            var audio = new float[2 * 4800];
            PlayingCue fire = engine.Scene.Start("fire", new CueOptions(1, 2, position: new Vec3(-3, 0, 0)));
            engine.RenderOffline(audio);
            Check(audio[4000] != 0 && audio[4001] == 0, "it is on the left");
            fire.MoveTo(new Vec3(3, 0, 0));
            fire.FadeOut(0.5f);
            for (int i = 0; i < 4; i++) engine.RenderOffline(audio);
            Check(fire.IsPlaying && Math.Abs(audio[4000]) < 1e-3 * Math.Abs(audio[4001]), "it is on the right");
            for (int i = 0; i < 2; i++) engine.RenderOffline(audio);
            foreach (EventKind kind in new[] { EventKind.Cue, EventKind.CueEnd })
                Check(events.TryRead(out EngineEvent next) && next.Kind == kind && next.NoteId == fire.Id, "an event");
            Check(!fire.IsPlaying, "it has ended");
        }
    }

    static void ALoopIsSharedAndAGuestTakesItOver()
    {
        using (Engine here = new Engine(Config.Default), there = new Engine(Config.Default))
        using (Session host = Session.Host(here, "host"), guest = Session.Join(there, "guest", 1))
        {
            var audio = new float[2 * 480];
            Action<Func<bool>> runUntil = truth =>
            {
                for (int turn = 0; !truth(); turn++)
                {
                    Check(turn < 2000, "it happens");
                    host.Poll((peer, message, size) => guest.Receive(1, message, size));
                    guest.Poll((peer, message, size) => host.Receive(2, message, size));
                    here.Render(audio, 2);
                    there.Render(audio, 2);
                    Thread.Sleep(10);
                }
            };
            host.SetRights("guest", true, false, false);
            host.SetNoteDelay(When.NextBar);
            runUntil(() => guest.Info.State == SessionState.Joined);
            var players = new PlayerInfo[17];
            Check(guest.GetPlayers(players) == 2 && players[1].Tempo && !players[1].Mix, "the rights arrive");
            SessionEvent joined;
            Check(host.TryRead(out joined) && joined.Player == guest.Info.Player, "the host hears of its guest");

            var presence = new byte[4];
            guest.SetPresence(new byte[] { 7, 8, 9 }, 2);
            there.Looper.SetTempo(90);
            runUntil(() => guest.Info.Settled && host.GetPresence(joined.Player, presence) == 2);
            Check(presence[1] == 8 && here.Looper.State.Tempo == 90, "the presence and the tempo arrive");

            host.Leave();
            guest.Disconnect(1);
            guest.TakeOver();
            host.Rejoin(2);
            runUntil(() => host.Info.State == SessionState.Joined);
        }
    }

    static void AMidiClockStartsTheLoopAndANoteIsSent()
    {
        using (var engine = new Engine(Config.Default))
        {
            Instrument lead = engine.AddInstrument("lead", "triangle");
            using (var clock = new ClockReceiver(engine))
            using (var sender = new MidiSender(engine, true, new MidiRoute(lead, 2)))
            {
                clock.Receive(new byte[] { 0xfa }, 1);
                clock.Receive(new byte[] { 0xf8 }, 1);
                lead.Press(60, 1);
                engine.Render(new float[2 * 9600], 2);
                MidiMessage message;
                int notes = 0;
                while (sender.TryRead(out message)) if (message.Status == 0x91 && message.First == 60) notes++;
                sender.Finish();
                Check(notes == 1 && sender.TryRead(out message) && message.Status == 0x81, "the note is sent");
                Check(sender.TryRead(out message) && message.Status == 0xfc, "the running clock is stopped");
            }
        }
    }

    static void RefusalsAreExceptions()
    {
        var engine = new Engine();
        Throws(() => engine.FindInstrument("célesta"), Status.Refused, "célesta");
        Throws(() => engine.Perform(null), Status.NullPointer, "null");
        Throws(() => engine.Perform("Play", (When)9), Status.Refused, "9");
        engine.Dispose();
        engine.Dispose();
        Throws(engine.Looper.Play, Status.StaleHandle, "stale");
    }

    static void AnEngineOutlivesItsLastReference()
    {
        // Another thread creates the engine, so that no stack still refers to it.
        Instrument kit = null;
        var maker = new Thread(() => kit = new Engine().AddInstrument("drums", "kit"));
        maker.Start();
        maker.Join();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        kit.Strike("snare", 1);
    }

    static void UnloadingScriptsFreesTheirEngines()
    {
        // The two reloads together create more engines than the limit of 64.
        for (int reload = 0; reload < 2; reload++)
        {
            AppDomain scripts = AppDomain.CreateDomain("scripts");
            scripts.DoCallBack(() => { for (int i = 0; i < 33; i++) new Engine(); });
            AppDomain.Unload(scripts);
        }
    }

    static void Throws(Action call, Status status, string words)
    {
        try { call(); }
        catch (LoopwoodException error) when (error.Status == status && error.Message.Contains(words)) { return; }
        Check(false, "it is refused with " + words);
    }
}
