using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>A key or a button, which moves as it is pushed from the front.</summary>
    public abstract class LoopwoodPressable : LoopwoodSurface
    {
        /// <summary>The distance that it can be pushed in, in metres.</summary>
        [Tooltip("The distance that it can be pushed in, in metres."), Min(0.004f)]
        public float travel = 0.01f;

        /// <summary>The curve that converts a tip's speed to a velocity.</summary>
        [Tooltip("The curve that converts a tip's speed to a velocity.")]
        public VelocityCurve curve = VelocityCurve.ForFingers;

        /// <summary>A child that is moved in as the surface is pushed.</summary>
        [Tooltip("A child that is moved in as the surface is pushed. It may be empty.")]
        public Transform movingPart;

        [NonSerialized] bool isPressed;
        [NonSerialized] Vector3 movedBy;

        /// <summary>The distance that it is pushed in, in metres.</summary>
        public float Depth => isPressed ? travel : Surface?.Depth ?? 0;

        /// <summary>Pushes it down with no stick, as from a mouse, until <see cref="Release"/>.</summary>
        public void Press(float velocity)
        {
            if (isPressed || !isActiveAndEnabled) return;
            GoDown(velocity);
            isPressed = true;
            Raise(TouchKind.Press, velocity);
        }

        /// <summary>Lets it come up after <see cref="Press"/>.</summary>
        public void Release()
        {
            if (!isPressed) return;
            isPressed = false;
            ComeUp();
            Raise(TouchKind.Release, 0);
        }

        /// <summary>Does what the engine does when a stick pushes it down.</summary>
        protected abstract void GoDown(float velocity);

        /// <summary>Does what the engine does when a stick lets it come up.</summary>
        protected virtual void ComeUp() { }

        /// <summary>Returns the face, the travel and the curve, as an action writes them.</summary>
        protected string ButtonText(string faceText) =>
            ActionText.Format($"(face: {faceText}, travel: {travel}, curve: {curve.Text})");

        /// <inheritdoc/>
        protected override void Follow()
        {
            base.Follow();
            ShowDepth(Depth);
        }

        /// <inheritdoc/>
        protected override void OnDisable()
        {
            Release();
            ShowDepth(0);
            base.OnDisable();
        }

        void ShowDepth(float depth)
        {
            if (!movingPart || movingPart == transform) return;
            // The depth is in metres, so it is converted to the scale of the part's parent.
            Vector3 offset = transform.up * -depth;
            if (movingPart.parent) offset = movingPart.parent.InverseTransformVector(offset);
            if (offset == movedBy) return;
            movingPart.localPosition += offset - movedBy;
            movedBy = offset;
        }

        /// <summary>Draws the face, and how far it travels.</summary>
        protected void OnDrawGizmos() => Outlines.DrawFace(transform, face, -travel);
    }
}
