using UnityEngine;

namespace Loopwood
{
    /// <summary>Unity is left-handed and looks along +Z. Loopwood is its mirror image in Z.</summary>
    public static class Handedness
    {
        /// <summary>A position of Unity's, for Loopwood.</summary>
        public static Vec3 ToLoopwood(this Vector3 v) => new Vec3(v.x, v.y, -v.z);

        /// <summary>A rotation of Unity's. The mirror flips its axis in Z and reverses its turn.</summary>
        public static Quat ToLoopwood(this Quaternion q) => new Quat(-q.x, -q.y, q.z, q.w);

        /// <summary>A position of Loopwood's, for Unity.</summary>
        public static Vector3 ToUnity(this Vec3 v) => new Vector3(v.X, v.Y, -v.Z);
    }
}
