using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// The tip of a stick, or a fingertip, which plays the surfaces that it meets. Disable it while
    /// tracking is lost, and for a frame when it teleports. That releases its keys.
    /// </summary>
    // It runs after the surfaces, because they must have this frame's poses first.
    [AddComponentMenu("Loopwood/Loopwood Stick"), DefaultExecutionOrder(1001)]
    public sealed class LoopwoodStick : LoopwoodComponent
    {
        /// <summary>An object that is kept at the tip, but on top of any surface that it has sunk into.</summary>
        [Tooltip("An object that is kept at the tip, but on top of any surface that it has sunk into. It may be empty.")]
        public Transform drawnTip;

        /// <summary>Raised at once when the stick strikes or pushes a surface.</summary>
        [Tooltip("Raised at once, with the velocity, when the stick strikes or pushes a surface. Use it for haptics.")]
        public VelocityUnityEvent touched = new VelocityUnityEvent();

        [NonSerialized] byte? number;
        readonly StickTouch[] touches = new StickTouch[64], releases = new StickTouch[64];

        /// <inheritdoc/>
        protected override void Add()
        {
            // The numbers count down, which leaves the low ones to scripts that move their own sticks.
            for (int free = byte.MaxValue; free >= 0 && number == null; free--)
                if (output.Sticks.Add((byte)free)) number = (byte)free;
            if (number == null) Report("an engine can have at most 256 sticks");
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (number == null) return;
            int count = Engine.Hands.MoveStick(number.Value, Position, touches, output.PoseTime);
            if (drawnTip && drawnTip != transform) drawnTip.position = Engine.Hands.DrawnTip(number.Value).ToUnity();
            if (count == 0) return;
            try { Engine.Hands.CheckRefusals(); }
            catch (LoopwoodException error) { Report(error.Message); }
            Raise(touches, count);
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            byte? lost = number;
            number = null;
            if (lost == null || !AddedTo) return;
            AddedTo.Sticks.Remove(lost.Value);
            Raise(releases, AddedTo.Engine.Hands.LoseStick(lost.Value, releases));
        }

        void Raise(StickTouch[] made, int count)
        {
            for (int index = 0; index < count; index++)
            {
                StickTouch touch = made[index];
                if (AddedTo.Surfaces.TryGetValue(touch.Surface, out LoopwoodSurface surface))
                    surface.Raise(touch.Kind, touch.Velocity);
                if (touch.Kind != TouchKind.Release) touched.Invoke(touch.Velocity);
            }
        }

        void OnDrawGizmos() => Outlines.DrawTip(transform);
    }
}
