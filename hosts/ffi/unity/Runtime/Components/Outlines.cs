using UnityEngine;

namespace Loopwood
{
    /// <summary>The components' gizmos. Sizes are in metres, whatever the transform's scale.</summary>
    static class Outlines
    {
        const int CircleSides = 32;

        public static void DrawFace(Transform transform, FaceShape face, float height)
        {
            Begin(transform);
            Vector3 up = new Vector3(0, height, 0);
            int sides = face.outline == FaceOutline.Disc ? CircleSides : 4;
            for (int side = 0; side < sides; side++)
            {
                Vector3 from = Corner(face, side), to = Corner(face, side + 1);
                Gizmos.DrawLine(from, to);
                if (height == 0) continue;
                Gizmos.DrawLine(from + up, to + up);
                if (side % (sides / 4) == 0) Gizmos.DrawLine(from, from + up);
            }
            // This line shows the side from which the face is played.
            Gizmos.DrawLine(Vector3.zero, new Vector3(0, 0.05f, 0));
        }

        public static void DrawSource(Transform transform, EmitterSettings settings)
        {
            DrawSphere(transform, Vector3.zero, settings.size > 0.1f ? settings.size : 0.1f);
            if (settings.range > 0) Gizmos.DrawWireSphere(Vector3.zero, settings.size + settings.range);
            if (settings.innerAngle < 360) Gizmos.DrawLine(Vector3.zero, new Vector3(0, 0, 0.5f));
        }

        public static void DrawBox(Transform transform, Vector3 size)
        {
            Begin(transform);
            Gizmos.DrawWireCube(Vector3.zero, size);
        }

        public static void DrawTip(Transform transform) => DrawSphere(transform, Vector3.zero, 0.01f);

        public static void DrawEars(Transform transform)
        {
            DrawSphere(transform, new Vector3(-0.09f, 0, 0), 0.03f);
            DrawSphere(transform, new Vector3(0.09f, 0, 0), 0.03f);
            Gizmos.DrawLine(Vector3.zero, new Vector3(0, 0, 0.2f));
        }

        static void DrawSphere(Transform transform, Vector3 centre, float radius)
        {
            Begin(transform);
            Gizmos.DrawWireSphere(centre, radius);
        }

        static void Begin(Transform transform)
        {
            Gizmos.color = new Color(1, 0.6f, 0.2f);
            Gizmos.matrix = Matrix4x4.TRS(transform.position, transform.rotation, Vector3.one);
        }

        static Vector3 Corner(FaceShape face, int index)
        {
            float angle = 2 * Mathf.PI * index / CircleSides;
            if (face.outline == FaceOutline.Disc)
                return new Vector3(face.radius * Mathf.Cos(angle), 0, face.radius * Mathf.Sin(angle));
            bool isRight = index % 4 == 1 || index % 4 == 2, isFar = index % 4 >= 2;
            return new Vector3(face.width * (isRight ? 0.5f : -0.5f), 0, face.depth * (isFar ? 0.5f : -0.5f));
        }
    }
}
