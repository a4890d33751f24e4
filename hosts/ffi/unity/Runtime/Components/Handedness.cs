using UnityEngine;

namespace Loopwood
{
    /// <summary>
    /// Converts between Unity's space and Loopwood's. Unity is left-handed and looks along +Z.
    /// Loopwood is its mirror image in Z.
    /// </summary>
    public static class Handedness
    {
        /// <summary>Converts a position from Unity's space to Loopwood's.</summary>
        public static Vec3 ToLoopwood(this Vector3 v) => new Vec3(v.x, v.y, -v.z);

        /// <summary>
        /// Converts a rotation from Unity's space to Loopwood's. Mirroring flips the Z of its axis
        /// and reverses its angle.
        /// </summary>
        public static Quat ToLoopwood(this Quaternion q) => new Quat(-q.x, -q.y, q.z, q.w);

        /// <summary>Converts a position from Loopwood's space to Unity's.</summary>
        public static Vector3 ToUnity(this Vec3 v) => new Vector3(v.X, v.Y, -v.Z);
    }
}
