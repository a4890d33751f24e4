// A stand-in for as much of Unity as the components use.
using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
    }

    public class Transform
    {
        public Vector3 position { get; set; }
        public Quaternion rotation { get; set; } = new Quaternion(0, 0, 0, 1);
    }

    public class MonoBehaviour
    {
        public string name { get; set; } = "GameObject";
        public Transform transform { get; } = new Transform();
        public T GetComponent<T>() where T : new() => new T();

        public bool destroyed;
        public static implicit operator bool(MonoBehaviour it) => it != null && !it.destroyed;
    }

    public static class Application
    {
        public static bool isEditor => true;
    }

    public class AudioSource
    {
        public void Play() { }
    }

    public static class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);
        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged;
        public static int outputSampleRate { get; private set; } = 48000;
        public static void GetDSPBufferSize(out int length, out int count) { length = 256; count = 4; }

        public static void ChangeRate(int rate)
        {
            outputSampleRate = rate;
            OnAudioConfigurationChanged?.Invoke(true);
        }
    }

    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type type) { }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent<A, B>
    {
        Action<A, B> listeners;
        public void AddListener(Action<A, B> listener) => listeners += listener;
        public void Invoke(A a, B b) => listeners?.Invoke(a, b);
    }
}
