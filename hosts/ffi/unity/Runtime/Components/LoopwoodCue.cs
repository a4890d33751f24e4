using System;
using UnityEngine;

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

        /// <summary>True to sound from this object, and false to play with no position.</summary>
        [Tooltip("Whether the cue sounds from this object. Otherwise it has no position.")]
        public bool spatial = true;

        /// <summary>True to start when the component is enabled.</summary>
        [Tooltip("Whether the cue starts when this component is enabled. Otherwise it waits for Play.")]
        public bool playOnEnable = true;

        Emitter emitter;
        [NonSerialized] PlayingCue playing;
        [NonSerialized] (string, bool, int) triedSound;
        [NonSerialized] float sentVolume;
        [NonSerialized] bool isWanted;

        (string, bool, int) Sound => (cue, spatial, output.BankLoads);

        /// <inheritdoc/>
        protected override bool IsOutdated => !Sound.Equals(triedSound);

        /// <summary>Starts the sound from its beginning.</summary>
        public void Play()
        {
            isWanted = true;
            Refresh();
        }

        /// <summary>Fades the sound out within 30 ms.</summary>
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
            sentVolume = volume;
            if (!isWanted) return;
            if (spatial) emitter = Engine.AddEmitter(Position);
            playing = Engine.Scene.Start(cue, Mathf.Clamp(volume, 0, 4), emitter);
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            emitter?.MoveTo(Position, output.PoseTime);
            if (isWanted && sentVolume != volume) playing.SetVolume(Mathf.Clamp(volume, 0, 4));
            sentVolume = volume;
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            playing.Stop();
            emitter?.Dispose();
            playing = default(PlayingCue);
            emitter = null;
        }

        void OnDrawGizmosSelected() => Outlines.DrawSource(transform);
    }
}
