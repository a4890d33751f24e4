using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>The curve by which a sound fades with distance.</summary>
    public enum FalloffCurve
    {
        /// <summary>The listener's curve and rolloff.</summary>
        Listener,
        /// <summary>Half the level at 20 metres.</summary>
        Gentle,
        /// <summary>The distance to the power of minus the rolloff.</summary>
        Power,
        /// <summary>One over the distance, as in the real world.</summary>
        Inverse,
    }

    /// <summary>The way in which an instrument or a cue is heard from its object.</summary>
    [Serializable]
    public sealed class EmitterSettings
    {
        /// <summary>How far walls hide the sound. A script may set this in every frame.</summary>
        [Tooltip("How far walls hide the sound. Set it from a ray cast."), Range(0, 1)]
        public float occlusion;

        /// <summary>The radius of the source in metres.</summary>
        [Tooltip("The radius of the source in metres. Distance counts from its surface."), Min(0)]
        public float size;

        /// <summary>The metres beyond which the sound is silent, or 0 for no limit.</summary>
        [Tooltip("The metres beyond which the sound is silent, or 0 for no limit."), Min(0)]
        public float range;

        /// <summary>The curve by which the sound fades with distance.</summary>
        [Tooltip("The curve by which the sound fades with distance.")]
        public FalloffCurve falloff;

        /// <summary>How fast the sound fades, unless it has the listener's curve.</summary>
        [Tooltip("How fast the sound fades, unless it has the listener's curve."), Min(0)]
        public float rolloff = 1;

        /// <summary>The width in degrees around the object's forward axis that has the full level.</summary>
        [Tooltip("The width in degrees around the forward axis that has the full level."), Range(0, 360)]
        public float innerAngle = 360;

        /// <summary>The width in degrees outside which the sound has <see cref="outerGain"/>.</summary>
        [Tooltip("The width in degrees outside which the sound has the outer gain."), Range(0, 360)]
        public float outerAngle = 360;

        /// <summary>The gain outside the outer angle.</summary>
        [Tooltip("The gain outside the outer angle."), Range(0, 1)]
        public float outerGain = 0.25f;

        [NonSerialized] Emitter sentTo;
        [NonSerialized] (float, float, FalloffCurve, float, float, float, float) sentShape;
        [NonSerialized] float sentOcclusion;
        [NonSerialized] Vector3 sentAim;

        /// <summary>Gives an emitter the settings that it does not have yet.</summary>
        internal void Send(Engine engine, Emitter emitter, Transform transform)
        {
            if (emitter == null) return;
            bool isNew = sentTo != emitter, hasCone = innerAngle < 360;
            var shape = (size, range, falloff, rolloff, innerAngle, outerAngle, outerGain);
            Vector3 aim = hasCone ? transform.rotation * new Vector3(0, 0, 1) : Vector3.zero;
            if (isNew || !shape.Equals(sentShape)) SendShape(engine, emitter, hasCone);
            if (isNew || occlusion != sentOcclusion) emitter.SetOcclusion(Mathf.Clamp(occlusion, 0, 1));
            if (hasCone && (isNew || aim != sentAim)) emitter.Aim(aim.ToLoopwood());
            (sentTo, sentShape, sentOcclusion, sentAim) = (emitter, shape, occlusion, aim);
        }

        void SendShape(Engine engine, Emitter emitter, bool hasCone)
        {
            bool hasCurve = falloff != FalloffCurve.Listener;
            float inner = Mathf.Clamp(innerAngle, 0, 360), outer = Mathf.Clamp(outerAngle, inner, 360);
            string cone = ActionText.Format($"(inner: {inner}, outer: {outer}, gain: {Mathf.Clamp(outerGain, 0, 1)})");
            engine.Perform($"EmitterSize({emitter}, {Mathf.Clamp(size, 0, 1e6f)})");
            engine.Perform($"EmitterRange({emitter}, {(range > 0 ? Mathf.Clamp(range, 0.1f, 1e9f) : (float?)null)})");
            engine.Perform($"EmitterFalloff({emitter}, {(hasCurve ? falloff.ToString() : null)})");
            engine.Perform($"EmitterRolloff({emitter}, {(hasCurve ? Mathf.Clamp(rolloff, 0, 1000) : (float?)null)})");
            engine.Perform($"Cone({emitter}, {(hasCone ? cone : null)})");
        }
    }
}
