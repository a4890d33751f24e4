using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>A reader that gets every event from when it was opened.</summary>
    public sealed unsafe class EventReader : IDisposable
    {
        internal EventReader(ulong handle) { Handle = handle; }

        internal ulong Handle { get; }

        /// <summary>Takes the next event whose sound reaches the player by a time.</summary>
        public bool TryReadHeard(out EngineEvent next, double time = 0) => TryRead(true, time, out next);

        /// <summary>Takes the next event that has been rendered. It is heard one latency later.</summary>
        public bool TryRead(out EngineEvent next) => TryRead(false, 0, out next);

        /// <summary>How many events it has missed by falling behind.</summary>
        public ulong Missed
        {
            get { ulong value; Native.lw_events_missed(Handle, &value).Check(); return value; }
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => Native.lw_events_close(Handle).CheckUnlessGone();

        bool TryRead(bool heard, double time, out EngineEvent next)
        {
            var taken = default(EngineEvent);
            uint count;
            Native.lw_events_poll(Handle, Flag(heard), time, &taken, 1, &count).Check();
            next = taken;
            return count == 1;
        }
    }
}
