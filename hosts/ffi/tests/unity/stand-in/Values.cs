// A stand-in for Unity's maths, attributes, gizmos and events.
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public struct Vector3 : IEquatable<Vector3>
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public static Vector3 zero => new Vector3(0, 0, 0);
        public static Vector3 one => new Vector3(1, 1, 1);
        public float magnitude => (float)Math.Sqrt(x * x + y * y + z * z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float by) => new Vector3(a.x * by, a.y * by, a.z * by);
        public static bool operator ==(Vector3 a, Vector3 b) => (a - b).magnitude < 1e-5f;
        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
        public override bool Equals(object other) => other is Vector3 it && it == this;
        public bool Equals(Vector3 other) => (x, y, z).Equals((other.x, other.y, other.z));
        public override int GetHashCode() => 0;

        public static Vector3 Cross(Vector3 a, Vector3 b) =>
            new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }

    public struct Quaternion : IEquatable<Quaternion>
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
        public bool Equals(Quaternion other) => (x, y, z, w).Equals((other.x, other.y, other.z, other.w));

        public static Vector3 operator *(Quaternion q, Vector3 v)
        {
            var axis = new Vector3(q.x, q.y, q.z);
            return v + Vector3.Cross(axis, Vector3.Cross(axis, v) + v * q.w) * 2;
        }
    }

    public struct Matrix4x4
    {
        Vector3 position;
        Quaternion rotation;
        public static Matrix4x4 TRS(Vector3 position, Quaternion rotation, Vector3 scale) =>
            new Matrix4x4 { position = position, rotation = rotation };
        public Vector3 MultiplyPoint(Vector3 point) => position + rotation * point;
    }

    public struct Color
    {
        public Color(float r, float g, float b) { }
    }

    public static class Mathf
    {
        public const float PI = (float)Math.PI;
        public static float Cos(float angle) => (float)Math.Cos(angle);
        public static float Sin(float angle) => (float)Math.Sin(angle);
        public static float Clamp(float value, float min, float max) => Math.Min(Math.Max(value, min), max);
    }

    public static class Gizmos
    {
        /// The ends of the lines and the centres of the spheres that have been drawn, in world space.
        public static readonly List<Vector3> Points = new List<Vector3>();
        public static Color color { get; set; }
        public static Matrix4x4 matrix { get; set; }
        public static void DrawLine(Vector3 from, Vector3 to) { DrawWireSphere(from, 0); DrawWireSphere(to, 0); }
        public static void DrawWireCube(Vector3 centre, Vector3 size) => DrawLine(centre - size * 0.5f, centre + size * 0.5f);
        public static void DrawWireSphere(Vector3 centre, float radius) => Points.Add(matrix.MultiplyPoint(centre));
    }

    public sealed class RequireComponent : Attribute
    {
        internal readonly Type type;
        public RequireComponent(Type type) { this.type = type; }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        internal readonly int order;
        public DefaultExecutionOrder(int order) { this.order = order; }
    }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string name) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class PreferBinarySerialization : Attribute { }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public sealed class SerializeField : Attribute { }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
}

namespace UnityEngine.Events
{
    public class UnityEvent
    {
        Action listeners;
        public void AddListener(Action listener) => listeners += listener;
        public void Invoke() => listeners?.Invoke();
    }

    public class UnityEvent<A>
    {
        Action<A> listeners;
        public void AddListener(Action<A> listener) => listeners += listener;
        public void Invoke(A a) => listeners?.Invoke(a);
    }

    public class UnityEvent<A, B>
    {
        Action<A, B> listeners;
        public void AddListener(Action<A, B> listener) => listeners += listener;
        public void Invoke(A a, B b) => listeners?.Invoke(a, b);
    }
}
