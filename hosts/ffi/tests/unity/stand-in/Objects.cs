// A stand-in for Unity's objects, and for the order in which it sends them messages.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class Object
    {
        internal static readonly List<Object> All = new List<Object>();
        internal bool destroyed;

        public Object() { All.Add(this); }
        public virtual string name { get; set; } = "";
        public static implicit operator bool(Object it) => it is object && !it.destroyed;
        public static T FindObjectOfType<T>() where T : Object => All.OfType<T>().FirstOrDefault();

        public static void Destroy(Object it)
        {
            if (!it) return;
            if (it is GameObject whole) whole.components.ToList().ForEach(Destroy);
            if (it is MonoBehaviour script)
            {
                script.enabled = false;
                script.Send("OnDestroy");
            }
            it.destroyed = true;
            All.Remove(it);
            World.Sort();
        }
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public sealed class TextAsset : Object
    {
        public TextAsset(string text) { this.text = text; }
        public string text { get; }
    }

    public static class Resources
    {
        public static T[] FindObjectsOfTypeAll<T>() where T : Object => Object.All.OfType<T>().ToArray();
        public static T Load<T>(string name) where T : Object => Audio.AudioMixer.Load(name) as T;
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> components = new List<Component>();

        public GameObject(string name) { this.name = name; transform = AddComponent<Transform>(); }
        public Transform transform { get; }

        public T AddComponent<T>() where T : Component
        {
            var added = (T)AddDisabled(typeof(T));
            if (added is MonoBehaviour script) script.enabled = true;
            return added;
        }

        /// Adds a component as loading a scene does, so that its fields can be set before OnEnable.
        public Component AddDisabled(Type type)
        {
            foreach (RequireComponent needed in type.GetCustomAttributes<RequireComponent>()) AddDisabled(needed.type);
            var added = (Component)Activator.CreateInstance(type, true);
            added.gameObject = this;
            components.Add(added);
            World.Sort();
            return added;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public override string name => gameObject.name;
        public T GetComponent<T>() => gameObject.components.Where(it => it).OfType<T>().FirstOrDefault();

        public T GetComponentInParent<T>() where T : class =>
            GetComponent<T>() ?? (transform.parent ? transform.parent.GetComponentInParent<T>() : null);
    }

    /// A parent moves its children, but does not turn or scale them.
    public sealed class Transform : Component
    {
        public Transform parent { get; set; }
        public Vector3 localPosition { get; set; }
        public Quaternion rotation { get; set; } = new Quaternion(0, 0, 0, 1);
        public Vector3 up => rotation * new Vector3(0, 1, 0);
        public Vector3 InverseTransformVector(Vector3 vector) => vector;
        Vector3 Origin => parent ? parent.position : Vector3.zero;

        public Vector3 position
        {
            get => Origin + localPosition;
            set => localPosition = value - Origin;
        }
    }

    public class MonoBehaviour : Component
    {
        readonly Dictionary<string, Delegate> messages = new Dictionary<string, Delegate>();
        bool isEnabled;
        internal bool hasStarted;

        public bool isActiveAndEnabled => isEnabled;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                if (isEnabled == value) return;
                isEnabled = value;
                Send(value ? "OnEnable" : "OnDisable");
            }
        }

        public void Send(string message) => Message<Action>(message)?.Invoke();

        public T Message<T>(string message) where T : Delegate
        {
            if (messages.TryGetValue(message, out Delegate known)) return (T)known;
            MethodInfo method = GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic);
            return (T)(messages[message] = method?.CreateDelegate(typeof(T), this));
        }
    }

    /// What the Unity player does to all scripts at once.
    public static class World
    {
        public static MonoBehaviour[] Scripts { get; private set; } = new MonoBehaviour[0];

        internal static void Sort() => Scripts = Object.All.OfType<MonoBehaviour>()
            .OrderBy(it => it.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0).ToArray();

        public static void EnableAll()
        {
            foreach (MonoBehaviour script in Scripts) script.enabled = true;
        }

        public static void Send(string message)
        {
            foreach (MonoBehaviour script in Scripts)
                if (script.enabled) script.Send(message);
        }

        public static void Start()
        {
            foreach (MonoBehaviour script in Scripts)
            {
                if (!script.enabled || script.hasStarted) continue;
                script.hasStarted = true;
                script.Send("Start");
            }
        }

        public static void Sleep(bool asleep)
        {
            foreach (MonoBehaviour script in Scripts) script.Message<Action<bool>>("OnApplicationPause")?.Invoke(asleep);
        }

        /// Destroys everything. An engine's owner goes first, which is the worst order that Unity may choose.
        public static void Unload()
        {
            foreach (MonoBehaviour script in Scripts) Object.Destroy(script);
            foreach (Object it in Object.All.ToArray()) Object.Destroy(it);
            Audio.AudioMixer.Unload();
        }

        /// Reloads scripts as the editor does. Fields keep their values only if Unity can serialise them.
        public static void ReloadScripts()
        {
            MonoBehaviour[] running = Scripts.Where(it => it.enabled).ToArray();
            foreach (MonoBehaviour script in running) script.enabled = false;
            foreach (MonoBehaviour script in Scripts)
            {
                var fresh = (Object)Activator.CreateInstance(script.GetType(), true);
                Object.All.Remove(fresh);
                for (Type type = script.GetType(); type != typeof(MonoBehaviour); type = type.BaseType)
                foreach (FieldInfo field in type.GetFields(BindingFlags.Instance | BindingFlags.NonPublic | BindingFlags.DeclaredOnly))
                {
                    Type kind = field.FieldType;
                    bool isKept = kind.IsPrimitive || kind == typeof(string) || typeof(Object).IsAssignableFrom(kind);
                    if (isKept && !field.IsNotSerialized) continue;
                    (field.GetValue(script) as IDisposable)?.Dispose();
                    field.SetValue(script, field.GetValue(fresh));
                }
            }
            // Unity sends no Awake or Start after a reload, and may enable an engine's owner last.
            foreach (MonoBehaviour script in running.Reverse()) script.enabled = true;
        }
    }

    public static class Application
    {
        public static bool isEditor => true;
        public static string persistentDataPath { get; set; }
    }

    public static class Debug
    {
        public static readonly List<string> Messages = new List<string>();
        public static void LogWarning(string message, Object context) => LogError(message);
        public static void LogError(string message, Object context = null) { lock (Messages) Messages.Add(message); }
    }
}
