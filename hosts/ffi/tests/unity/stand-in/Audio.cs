// A stand-in for Unity's audio. Its mixer hosts the real native effect.
using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;

namespace UnityEngine
{
    public sealed class AudioClip : Object
    {
        public static AudioClip Create(string name, int frames, int channels, int rate, bool stream) =>
            new AudioClip { data = new float[frames * channels], channels = channels, frequency = rate };

        internal float[] data;
        public int channels { get; private set; }
        public int frequency { get; private set; }
        public int samples => data.Length / channels;

        public bool GetData(float[] into, int frame)
        {
            for (int i = 0; i < into.Length; i++) into[i] = data[(frame * channels + i) % data.Length];
            return true;
        }
    }

    /// One mono device that offers only 16 kHz.
    public static class Microphone
    {
        static AudioClip ring;
        static int position;

        public static string[] devices { get; private set; } = { "Headset" };
        public static void GetDeviceCaps(string device, out int lowest, out int highest) => lowest = highest = 16000;
        public static bool IsRecording(string device) => ring;
        public static int GetPosition(string device) => position;
        public static void End(string device) => ring = null;

        public static AudioClip Start(string device, bool loop, int seconds, int rate)
        {
            position = 0;
            return ring = rate == 16000 ? AudioClip.Create(device, seconds * rate, 1, rate, false) : null;
        }

        public static void Plug(bool isIn) => (devices, ring) = (isIn ? new[] { "Headset" } : new string[0], null);

        public static void Hear(float sample)
        {
            if (!ring) return;
            ring.data[position] = sample;
            position = (position + 1) % ring.samples;
        }
    }

    public sealed class AudioSource : Component
    {
        public Audio.AudioMixerGroup outputAudioMixerGroup { get; set; }
        public AudioClip clip { get; set; }
        public bool loop { get; set; }
        public int priority { get; set; } = 128;
        public bool ignoreListenerPause { get; set; }
        public bool isPlaying { get; private set; }
        public void Play() => isPlaying = clip;
        public void Stop() => isPlaying = false;
    }

    public static class AudioListener
    {
        public static bool pause { get; set; }
    }

    public static class AudioSettings
    {
        public delegate void AudioConfigurationChangeHandler(bool deviceWasChanged);
        public static event AudioConfigurationChangeHandler OnAudioConfigurationChanged;
        public static int outputSampleRate { get; private set; } = 48000;
        public static double dspTime { get; internal set; }
        public static void GetDSPBufferSize(out int length, out int count) { length = 256; count = 4; }

        public static void ChangeRate(int rate)
        {
            outputSampleRate = rate;
            foreach (AudioSource source in Resources.FindObjectsOfTypeAll<AudioSource>()) source.Stop();
            OnAudioConfigurationChanged?.Invoke(true);
        }
    }
}

namespace UnityEngine.Android
{
    public static class Permission
    {
        public const string Microphone = "android.permission.RECORD_AUDIO";
        static string granted;

        public static bool HasUserAuthorizedPermission(string permission) => granted == permission;
        public static void RequestUserPermission(string permission) => granted = permission;
    }
}

namespace UnityEngine.Audio
{
    public sealed class AudioMixerGroup : Object { }

    public sealed unsafe class AudioMixer : Object
    {
        // The offsets of fields in Unity's structs, on a 64-bit system.
        const int NameAt = 32, CreateAt = 64, ReleaseAt = 72, ProcessAt = 88, SetAt = 112, TickAt = 8, StateSize = 80;

        delegate int StateCall(byte* state);
        delegate int SetCall(byte* state, int parameter, float value);
        delegate int ProcessCall(byte* state, float* input, float* output, uint frames, int inputs, int outputs);

        [DllImport("loopwood_ffi")]
        static extern int UnityGetAudioEffectDefinitions(byte*** definitions);

        static AudioMixer loaded;
        readonly AudioMixerGroup master = new AudioMixerGroup();
        byte* definition, state;
        ProcessCall process;

        /// The package's folder, and whether its library was loaded at start-up.
        public static string Package { get; set; }
        public static bool HasPlugIn { get; set; } = true;

        public AudioMixerGroup[] FindMatchingGroups(string path) => new[] { master };

        T Call<T>(int offset) => Marshal.GetDelegateForFunctionPointer<T>(*(IntPtr*)(definition + offset));

        internal static AudioMixer Load(string name)
        {
            if (loaded) return loaded;
            loaded = new AudioMixer();
            byte** definitions;
            UnityGetAudioEffectDefinitions(&definitions);
            string effect = "  m_EffectName: " + Marshal.PtrToStringAnsi((IntPtr)(definitions[0] + NameAt));
            string[] lines = File.ReadAllLines($"{Package}/Runtime/Resources/{name}.mixer");
            if (!HasPlugIn || !lines.Contains(effect)) return loaded;
            loaded.definition = definitions[0];
            loaded.state = (byte*)Marshal.AllocHGlobal(StateSize);
            Marshal.Copy(new byte[StateSize], 0, (IntPtr)loaded.state, StateSize);
            loaded.Call<StateCall>(CreateAt)(loaded.state);
            string output = lines[Array.IndexOf(lines, "  m_FloatValues:") + 1].Split(':')[1];
            loaded.Call<SetCall>(SetAt)(loaded.state, 0, int.Parse(output));
            loaded.process = loaded.Call<ProcessCall>(ProcessAt);
            return loaded;
        }

        internal static void Unload()
        {
            if (loaded?.process != null)
            {
                loaded.Call<StateCall>(ReleaseAt)(loaded.state);
                Marshal.FreeHGlobal((IntPtr)loaded.state);
            }
            loaded = null;
        }

        /// Mixes one block: first the scripts' filters, and then the effect.
        public static void Mix(float[] audio, int channels)
        {
            Array.Clear(audio, 0, audio.Length);
            uint frames = (uint)(audio.Length / channels);
            AudioSettings.dspTime += (double)frames / AudioSettings.outputSampleRate;
            foreach (MonoBehaviour script in World.Scripts)
            {
                var filter = script.Message<Action<float[], int>>("OnAudioFilterRead");
                if (filter != null && script.GetComponent<AudioSource>().isPlaying) filter(audio, channels);
            }
            if (loaded?.process == null) return;
            fixed (float* start = audio) loaded.process(loaded.state, start, start, frames, channels, channels);
            *(ulong*)(loaded.state + TickAt) += frames;
        }
    }
}
