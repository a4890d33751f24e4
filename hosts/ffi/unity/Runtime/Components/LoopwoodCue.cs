using System;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>
    /// A sound that belongs to this object, such as a fire's crackle. It starts when it is enabled,
    /// and stops when it is disabled. Another cue or another bank starts it again.
    /// </summary>
    [AddComponentMenu("Loopwood/Loopwood Cue")]
    public sealed class LoopwoodCue : LoopwoodComponent
    {
        /// <summary>The cue's name in the bank.</summary>
        [Tooltip("The cue's name in the bank.")]
        public string cue = "";

        /// <summary>The volume. Changing it does not restart the sound.</summary>
        [Tooltip("The volume. Changing it does not restart the sound."), Range(0, 4)]
        public float volume = 1;

        /// <summary>The ratio by which the pitch and the speed are multiplied.</summary>
        [Tooltip("The ratio by which the pitch and the speed are multiplied."), Range(0.25f, 4)]
        public float pitch = 1;

        /// <summary>The cutoff of a low-pass filter in Hz, or 0 for no filter.</summary>
        [Tooltip("The cutoff of a low-pass filter in Hz, or 0 for no filter."), Range(0, 20000)]
        public float lowPass;

        /// <summary>True to hold the sound where it is.</summary>
        [Tooltip("Whether the sound is held where it is.")]
        public bool paused;

        /// <summary>The seconds in which the sound fades when it is stopped or disabled.</summary>
        [Tooltip("The seconds in which the sound fades when it is stopped or disabled."), Min(0)]
        public float fadeOut = 0.03f;

        /// <summary>True to sound from this object, and false to play with no position.</summary>
        [Tooltip("Whether the cue sounds from this object. Otherwise it has no position.")]
        public bool spatial = true;

        /// <summary>The occlusion, the size, the range and the cone of a spatial sound.</summary>
        [Tooltip("The occlusion, the size, the range and the cone of a spatial sound.")]
        public EmitterSettings emitterSettings = new EmitterSettings();

        /// <summary>True to start when the component is enabled.</summary>
        [Tooltip("Whether the cue starts when this component is enabled. Otherwise it waits for Play.")]
        public bool playOnEnable = true;

        /// <summary>Raised when the sound ends, unless this component has stopped it.</summary>
        [Tooltip("Raised when the sound ends, unless this component has stopped it.")]
        public UnityEvent ended = new UnityEvent();

        Emitter emitter;
        [NonSerialized] PlayingCue playing;
        [NonSerialized] (string, bool, int) triedSound;
        [NonSerialized] (float, float, float, bool) sent;
        [NonSerialized] bool isWanted, wasPlaying;

        /// <summary>True from <see cref="Play"/> until the sound ends or is stopped.</summary>
        public bool IsPlaying => wasPlaying && playing.IsPlaying;

        float Volume => Mathf.Clamp(volume, 0, 4);
        float Pitch => Mathf.Clamp(pitch, 0.25f, 4);
        float Cutoff => lowPass > 0 ? Mathf.Clamp(lowPass, 20, 20000) : 0;

        (string, bool, int) Sound => (cue, spatial, output.BankLoads);

        /// <inheritdoc/>
        protected override bool IsOutdated => !Sound.Equals(triedSound);

        /// <summary>Starts the sound from its beginning.</summary>
        public void Play()
        {
            isWanted = true;
            Refresh();
        }

        /// <summary>Fades the sound out, in <see cref="fadeOut"/> seconds.</summary>
        public void Stop()
        {
            isWanted = false;
            Refresh();
        }

        /// <inheritdoc/>
        protected override void OnEnable()
        {
            base.OnEnable();
            isWanted = playOnEnable;
        }

        /// <inheritdoc/>
        protected override void Add()
        {
            triedSound = Sound;
            sent = (Volume, Pitch, Cutoff, paused);
            if (!isWanted) return;
            if (spatial) emitter = Engine.AddEmitter(Position);
            emitterSettings.Send(Engine, emitter, transform);
            playing = Engine.Scene.Start(cue, new CueOptions(Volume, Pitch, Cutoff, paused, emitter));
            wasPlaying = true;
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            emitter?.MoveTo(Position, output.PoseTime);
            emitterSettings.Send(Engine, emitter, transform);
            if (!wasPlaying) return;
            var (sentVolume, sentPitch, sentCutoff, sentPaused) = sent;
            if (Volume != sentVolume) playing.SetVolume(Volume);
            if (Pitch != sentPitch) playing.SetPitch(Pitch);
            if (Cutoff != sentCutoff) playing.SetLowPass(Cutoff);
            if (paused != sentPaused) playing.SetPaused(paused);
            sent = (Volume, Pitch, Cutoff, paused);
            wasPlaying = playing.IsPlaying;
            if (!wasPlaying) ended.Invoke();
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            // Stopping works even when the engine's queue is full, which a longer fade may not.
            if (!wasPlaying || fadeOut <= 0.03f || !Try(() => playing.FadeOut(Mathf.Clamp(fadeOut, 0, 3600))))
                playing.Stop();
            playing.Dispose();
            wasPlaying = false;
            emitter?.Dispose();
            playing = default(PlayingCue);
            emitter = null;
        }

        void OnDrawGizmosSelected() => Outlines.DrawSource(transform, emitterSettings);
    }
}
