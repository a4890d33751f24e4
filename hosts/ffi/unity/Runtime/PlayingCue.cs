using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>One playing instance of a cue. Each change glides, and may be made in every frame.</summary>
    public unsafe struct PlayingCue : IDisposable
    {
        internal PlayingCue(ulong handle) { Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>The <see cref="EngineEvent.NoteId"/> of the cue's events.</summary>
        public ulong Id
        {
            get { ulong id; Native.lw_cue_id(Handle, &id).Check(); return id; }
        }

        /// <summary>True until the cue has ended or its handle has been freed.</summary>
        public bool IsPlaying
        {
            get { int on = 0; Native.lw_cue_is_playing(Handle, &on).CheckUnlessGone(); return on != 0; }
        }

        /// <summary>Glides to a volume from 0 to 4, without restarting the cue.</summary>
        public void SetVolume(float volume) => Native.lw_cue_set_volume(Handle, volume).Check();

        /// <summary>Glides to a ratio of pitch and speed, from 0.25 to 4.</summary>
        public void SetPitch(float ratio) => Native.lw_cue_set_pitch(Handle, ratio).Check();

        /// <summary>Glides the cutoff of a low-pass filter, from 20 to 20,000 Hz. 0 turns it off.</summary>
        public void SetLowPass(float hertz) => Native.lw_cue_set_low_pass(Handle, hertz).Check();

        /// <summary>Glides to a position of the cue's own. If it was on an emitter, it leaves that.</summary>
        public void MoveTo(Vec3 position) => Native.lw_cue_move(Handle, position).Check();

        /// <summary>Pauses or resumes the cue.</summary>
        public void SetPaused(bool paused) => Native.lw_cue_set_paused(Handle, Flag(paused)).Check();

        /// <summary>Fades the cue out over up to an hour. Dispose of the handle afterwards.</summary>
        public void FadeOut(float seconds) => Native.lw_cue_fade_out(Handle, seconds).CheckUnlessGone();

        /// <summary>Fades out the cue within 30 ms.</summary>
        public void Stop() => Native.lw_cue_stop(Handle).CheckUnlessGone();

        /// <summary>
        /// Frees the handle. The cue keeps playing, and cannot be stopped afterwards.
        /// </summary>
        public void Dispose() => Native.lw_cue_forget(Handle).CheckUnlessGone();
    }
}
