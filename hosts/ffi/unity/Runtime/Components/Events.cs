using System;
using UnityEngine.Events;

namespace Loopwood
{
    /// <summary>A UnityEvent of a note's MIDI number and velocity.</summary>
    [Serializable]
    public sealed class NoteUnityEvent : UnityEvent<int, float> { }

    /// <summary>A UnityEvent of a bar and a beat, each from 0.</summary>
    [Serializable]
    public sealed class BeatUnityEvent : UnityEvent<int, int> { }

    /// <summary>A UnityEvent of a touch's velocity, from 0 to 1.</summary>
    [Serializable]
    public sealed class VelocityUnityEvent : UnityEvent<float> { }

    /// <summary>A UnityEvent of the name of a section or a cue.</summary>
    [Serializable]
    public sealed class NameUnityEvent : UnityEvent<string> { }
}
