using System;
using System.Collections.Generic;
using UnityEngine;

namespace Loopwood
{
    /// <summary>What a wall is made of.</summary>
    public enum WallMaterial
    {
        /// <summary>Bare concrete or tiles.</summary>
        Concrete,
        /// <summary>Rough stone or brick.</summary>
        Stone,
        /// <summary>Window glass.</summary>
        Glass,
        /// <summary>Plaster on boards.</summary>
        Plaster,
        /// <summary>Wooden boards or panels.</summary>
        Wood,
        /// <summary>A carpet on a hard floor.</summary>
        Carpet,
        /// <summary>A heavy curtain.</summary>
        Curtain,
        /// <summary>Grass or soft earth.</summary>
        Grass,
        /// <summary>No wall at all.</summary>
        Open,
    }

    /// <summary>
    /// A box, centred on this object, that reflects the sounds in it. The engine gets the room that is
    /// nearest to the <see cref="LoopwoodListener"/>, or the smallest of those that the listener is in.
    /// </summary>
    [AddComponentMenu("Loopwood/Loopwood Room")]
    public sealed class LoopwoodRoom : MonoBehaviour
    {
        static readonly List<LoopwoodRoom> Enabled = new List<LoopwoodRoom>();

        /// <summary>The width, the height and the depth in metres, whatever the transform's scale.</summary>
        [Tooltip("The width, the height and the depth in metres, whatever the transform's scale.")]
        public Vector3 size = new Vector3(8, 3, 6);

        /// <summary>The wall towards -X.</summary>
        [Tooltip("The wall towards -X.")]
        public WallMaterial left = WallMaterial.Plaster;

        /// <summary>The wall towards +X.</summary>
        [Tooltip("The wall towards +X.")]
        public WallMaterial right = WallMaterial.Plaster;

        /// <summary>The wall towards -Y.</summary>
        [Tooltip("The wall towards -Y.")]
        public WallMaterial floor = WallMaterial.Carpet;

        /// <summary>The wall towards +Y.</summary>
        [Tooltip("The wall towards +Y.")]
        public WallMaterial ceiling = WallMaterial.Plaster;

        /// <summary>The wall towards +Z.</summary>
        [Tooltip("The wall towards +Z.")]
        public WallMaterial front = WallMaterial.Plaster;

        /// <summary>The wall towards -Z.</summary>
        [Tooltip("The wall towards -Z.")]
        public WallMaterial back = WallMaterial.Plaster;

        /// <summary>The gain of the early reflections.</summary>
        [Tooltip("The gain of the early reflections. At 1 they are as loud as in a real room."), Range(0, 4)]
        public float reflections = 1;

        /// <summary>The gain of the late reverb.</summary>
        [Tooltip("The gain of the late reverb."), Range(0, 4)]
        public float reverb = 1;

        [NonSerialized] string action;
        [NonSerialized] (Vector3, Vector3, Quaternion, float, float) writtenShape;
        [NonSerialized] (WallMaterial, WallMaterial, WallMaterial, WallMaterial, WallMaterial, WallMaterial) writtenWalls;

        /// <summary>The action that sets this room. It is written again only when the room has changed.</summary>
        internal string Action
        {
            get
            {
                var shape = (size, transform.position, transform.rotation, reflections, reverb);
                var walls = (left, right, floor, ceiling, front, back);
                if (action != null && shape.Equals(writtenShape) && walls.Equals(writtenWalls)) return action;
                (writtenShape, writtenWalls) = (shape, walls);
                return action = "Room(("
                    + ActionText.Format($"size: {new Vec3(size.x, size.y, size.z)}, ")
                    + ActionText.Format($"position: {transform.position.ToLoopwood()}, ")
                    + ActionText.Format($"orientation: {transform.rotation.ToLoopwood()}, ")
                    + ActionText.Format($"left: {left:quoted}, right: {right:quoted}, floor: {floor:quoted}, ")
                    + ActionText.Format($"ceiling: {ceiling:quoted}, front: {front:quoted}, back: {back:quoted}, ")
                    + ActionText.Format($"reflections: {reflections}, reverb: {reverb}))");
            }
        }

        /// <summary>Returns the room for a listener at this position, or null if no room is enabled.</summary>
        internal static LoopwoodRoom Nearest(Vector3 position, Listener listener)
        {
            if (Enabled.Count == 0) return null;
            float distanceScale = listener.DistanceScale;
            LoopwoodRoom nearest = null;
            (float, float) best = (0, 0);
            foreach (LoopwoodRoom room in Enabled)
            {
                var rank = room.Rank(position, distanceScale);
                if (nearest == null || rank.CompareTo(best) < 0) (nearest, best) = (room, rank);
            }
            return nearest;
        }

        (float metres, float volume) Rank(Vector3 listener, float distanceScale)
        {
            Quaternion turn = transform.rotation;
            Vector3 local = new Quaternion(-turn.x, -turn.y, -turn.z, turn.w) * (listener - transform.position);
            float Past(float along, float side) => Math.Max(Math.Abs(along) * distanceScale - side / 2, 0);
            var outside = new Vector3(Past(local.x, size.x), Past(local.y, size.y), Past(local.z, size.z));
            return (outside.magnitude, size.x * size.y * size.z);
        }

        void OnEnable() => Enabled.Add(this);

        void OnDisable() => Enabled.Remove(this);

        void OnDrawGizmosSelected() => Outlines.DrawBox(transform, size);
    }
}
