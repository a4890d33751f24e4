using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>
    /// The loop machine. Use <see cref="Engine.Perform"/> for edits that have no method here.
    /// </summary>
    public sealed unsafe partial class Looper
    {
        readonly Engine engine;

        internal Looper(Engine engine) { this.engine = engine; }

        /// <summary>
        /// The loop machine's state, with the position in the cycle that is heard now.
        /// </summary>
        public LooperState State => StateAt(0);

        /// <summary>
        /// Returns the state, with the position in the cycle that is heard at the given time.
        /// </summary>
        public LooperState StateAt(double time)
        {
            LooperState state;
            Native.lw_looper_state(engine.Handle, time, &state).Check();
            return state;
        }

        /// <summary>Returns the progress of the loop, the take and the history at the given time.</summary>
        public LooperProgress GetProgress(double time = 0)
        {
            LooperProgress progress;
            Native.lw_looper_progress(engine.Handle, time, &progress).Check();
            return progress;
        }

        /// <summary>Starts playing from the current position.</summary>
        public void Play() => Native.lw_looper_play(engine.Handle).Check();

        /// <summary>Pauses at the current position.</summary>
        public void Pause() => Native.lw_looper_pause(engine.Handle).Check();

        /// <summary>Stops and returns to the start. A take in progress is kept.</summary>
        public void Stop() => Native.lw_looper_stop(engine.Handle).Check();

        /// <summary>Ends the take in progress, keeps it and disarms.</summary>
        public void FinishTake() => Native.lw_looper_finish_take(engine.Handle).Check();

        /// <summary>Undoes the last edit, if there is one.</summary>
        public void Undo() => Native.lw_looper_undo(engine.Handle).Check();

        /// <summary>Redoes the last undone edit, if there is one.</summary>
        public void Redo() => Native.lw_looper_redo(engine.Handle).Check();

        /// <summary>Sets the tempo. The position in the cycle does not change.</summary>
        public void SetTempo(double bpm) => Native.lw_looper_set_tempo(engine.Handle, bpm).Check();

        /// <summary>Turns the metronome on or off.</summary>
        public void SetMetronome(bool on) => Native.lw_looper_set_metronome(engine.Handle, Flag(on)).Check();

        /// <summary>
        /// Arms a take, starts the loop if it is not playing, and returns the recording's id.
        /// </summary>
        public uint Record(When when = When.NextCycle, int countInBars = 0)
        {
            uint recording;
            Native.lw_looper_record(engine.Handle, (int)when, (uint)countInBars, &recording).Check();
            return recording;
        }

        /// <summary>Switches to a section, replacing any queued switch.</summary>
        public void SwitchTo(string section, When when = When.NextCycle)
        {
            fixed (byte* sectionText = Utf8(section))
                Native.lw_looper_switch(engine.Handle, sectionText, (int)when).Check();
        }

        /// <summary>Mutes or unmutes a recording.</summary>
        public void SetMuted(uint recording, bool muted) =>
            Native.lw_recording_set_muted(engine.Handle, recording, Flag(muted)).Check();

        /// <summary>Turns a recording's solo on or off.</summary>
        public void SetSolo(uint recording, bool solo) =>
            Native.lw_recording_set_solo(engine.Handle, recording, Flag(solo)).Check();

        /// <summary>Sets a recording's linear gain, from 0 to 4.</summary>
        public void SetVolume(uint recording, float volume) =>
            Native.lw_recording_set_volume(engine.Handle, recording, volume).Check();

        /// <summary>Pans a recording, from -1 (left) to 1 (right).</summary>
        public void SetPan(uint recording, float pan) =>
            Native.lw_recording_set_pan(engine.Handle, recording, pan).Check();

        /// <summary>
        /// Makes a recording sound from an emitter. With null, it sounds from wherever its
        /// instruments do.
        /// </summary>
        public void SetEmitter(uint recording, Emitter emitter) =>
            Native.lw_recording_set_emitter(engine.Handle, recording, emitter?.Handle ?? 0).Check();

        /// <summary>Fills an array with the sections that fit, and returns how many it wrote.</summary>
        public int GetSections(SectionInfo[] sections)
        {
            uint count;
            fixed (SectionInfo* start = sections)
                Native.lw_song_sections(engine.Handle, start, (uint)sections.Length, &count).Check();
            return Filled(count, sections);
        }

        /// <summary>Fills an array with the recordings that fit, and returns how many it wrote.</summary>
        public int GetRecordings(RecordingInfo[] recordings)
        {
            uint count;
            fixed (RecordingInfo* start = recordings)
                Native.lw_song_recordings(engine.Handle, start, (uint)recordings.Length, &count).Check();
            return Filled(count, recordings);
        }

        /// <summary>
        /// Fills an array with the replayed notes that will be heard within <c>ahead</c> seconds,
        /// and returns how many it wrote.
        /// </summary>
        public int GetUpcoming(double ahead, EngineEvent[] notes, double time = 0)
        {
            uint count;
            fixed (EngineEvent* start = notes)
                Native.lw_looper_upcoming(engine.Handle, time, ahead, start, (uint)notes.Length, &count).Check();
            return Filled(count, notes);
        }
    }
}
