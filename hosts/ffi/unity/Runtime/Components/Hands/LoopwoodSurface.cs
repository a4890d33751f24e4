using System;
using UnityEngine;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>
    /// A pad, a key, a button or a region, which follows this object's position and rotation. After a
    /// script changes one of its fields, call <see cref="LoopwoodComponent.Refresh"/>.
    /// </summary>
    public abstract class LoopwoodSurface : LoopwoodComponent
    {
        static int count;

        /// <summary>The surface's front.</summary>
        [Tooltip("The surface's front. It faces along the object's +Y, and ignores its scale.")]
        public FaceShape face;

        /// <summary>Raised at once when the surface is struck, goes down or is entered.</summary>
        [Tooltip("Raised at once, with the velocity, when the surface is struck, goes down or is entered.")]
        public VelocityUnityEvent touched = new VelocityUnityEvent();

        /// <summary>Raised when a key or a button comes up, or a stick leaves a region.</summary>
        [Tooltip("Raised when a key or a button comes up, or a stick leaves a region.")]
        public UnityEvent released = new UnityEvent();

        [NonSerialized] Instrument placedInstrument;
        [NonSerialized] bool isDown;

        /// <summary>The engine's surface, or null until it has been added.</summary>
        protected Surface Surface { get; private set; }

        /// <summary>The instrument that the surface plays, or null.</summary>
        protected virtual Instrument Instrument => null;

        /// <inheritdoc/>
        protected override bool IsOutdated => Instrument != placedInstrument;

        /// <summary>Returns the action that adds this surface, or null if it cannot be added yet.</summary>
        protected abstract FormattableString Describe(string surfaceName, string faceText);

        /// <summary>Returns the given instrument, or else the one on this object or a parent.</summary>
        protected LoopwoodInstrument OrNearest(LoopwoodInstrument chosen)
        {
            LoopwoodInstrument found = chosen ? chosen : GetComponentInParent<LoopwoodInstrument>();
            if (!found) Report("it has no Loopwood Instrument to play: choose one, or put one on a parent");
            else if (found.output && found.output != output) output = found.output;
            return found;
        }

        /// <inheritdoc/>
        protected override void Add()
        {
            string surfaceName = ActionText.Format($"component {++count}");
            string faceText = ActionText.Format($"(shape: {face.Text}, position: {Position}, orientation: {Rotation})");
            FormattableString action = Describe(surfaceName, faceText);
            placedInstrument = Instrument;
            if (action == null) return;
            Engine.Perform(action);
            Surface = Engine.Hands.Find(surfaceName);
            output.Surfaces[Surface.Handle] = this;
        }

        /// <inheritdoc/>
        protected override void Follow() => Surface?.MoveTo(Position, Rotation);

        /// <inheritdoc/>
        protected override void Remove()
        {
            if (Surface != null && AddedTo) AddedTo.Surfaces.Remove(Surface.Handle);
            Surface?.Dispose();
            Surface = null;
            Raise(TouchKind.Release, 0);
        }

        internal void Raise(TouchKind kind, float velocity)
        {
            bool wasDown = isDown;
            isDown = kind == TouchKind.Press;
            if (kind != TouchKind.Release) touched.Invoke(velocity);
            else if (wasDown) released.Invoke();
        }

        /// <summary>Applies a change that was made in the inspector.</summary>
        protected void OnValidate() => RefreshSoon();
    }
}
