using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>Makes the listener follow this object, which is usually the camera.</summary>
    [AddComponentMenu("Loopwood/Loopwood Listener"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodListener : LoopwoodComponent
    {
        /// <summary>True for binaural sound, and false to pan between speakers.</summary>
        [Tooltip("Whether the sound is binaural. Otherwise it is panned between speakers.")]
        public bool headphones = true;

        [NonSerialized] bool? sentHeadphones;

        /// <inheritdoc/>
        protected override void Add()
        {
            sentHeadphones = null;
            // A new listener is teleported, so that the jump from the last one has no doppler shift.
            Engine.Listener.Place(Position, Rotation);
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (sentHeadphones != headphones) Engine.Listener.SetHeadphones(headphones);
            sentHeadphones = headphones;
            Engine.Listener.MoveTo(Position, Rotation, output.PoseTime);
        }

        void OnDrawGizmosSelected() => Outlines.DrawEars(transform);
    }
}
