using System;
using System.Text;

namespace Loopwood
{
    /// <summary>
    /// The error for a call that the library refused. The call changed nothing, and the engine
    /// keeps playing.
    /// </summary>
    public sealed class LoopwoodException : Exception
    {
        internal LoopwoodException(Status status, string message) : base(message) { Status = status; }

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }
    }

    /// <summary>
    /// Passes text and errors across the native boundary, with no garbage unless a call fails.
    /// </summary>
    internal static unsafe class Interop
    {
        [ThreadStatic] static byte[] first;
        [ThreadStatic] static byte[] second;

        /// <summary>A native call that copies text, and gives the size that all of it needs.</summary>
        public delegate void TextCall(byte* text, uint capacity, uint* size);

        public static void Check(this Status status)
        {
            if (status != Status.Ok) throw new LoopwoodException(status, LastError());
        }

        public static string LastError()
        {
            byte* message = Native.lw_last_error();
            int length = 0;
            while (message[length] != 0) length++;
            return Encoding.UTF8.GetString(message, length);
        }

        /// <summary>
        /// Throws if the native library was built for other bindings, because it would then misread
        /// their structs.
        /// </summary>
        public static void CheckVersion()
        {
            uint version;
            try { version = Native.lw_version(); }
            catch (EntryPointNotFoundException) { version = 1; }
            if (version == Native.LW_VERSION) return;
            throw new LoopwoodException(Status.Refused,
                $"the library loopwood_ffi has version {version} of the interface, but these scripts need " +
                $"version {Native.LW_VERSION}: replace it with the library that came with them");
        }

        /// <summary>Repeats a call until its text fits. The text may grow between the calls.</summary>
        public static string ReadText(TextCall call)
        {
            for (uint capacity = 4096; ;)
            {
                var text = new byte[capacity];
                uint size = 1;
                fixed (byte* start = text) call(start, capacity, &size);
                if (size <= capacity) return Encoding.UTF8.GetString(text, 0, (int)size - 1);
                capacity = size + size / 8;
            }
        }

        /// <summary>
        /// Checks the status of a call that frees something. A stale handle is allowed, because
        /// destroying the engine may already have freed the object.
        /// </summary>
        public static void CheckUnlessGone(this Status status)
        {
            if (status != Status.StaleHandle) status.Check();
        }

        public static int Flag(bool on) => on ? 1 : 0;

        /// <summary>Checks that an array has this many elements for a native call to read.</summary>
        public static uint Within(int count, Array array)
        {
            if (count < 0 || count > array.Length) throw new ArgumentOutOfRangeException(nameof(count));
            return (uint)count;
        }

        /// <summary>Returns the number of array elements that a native call filled.</summary>
        public static int Filled(uint count, Array array) => (int)Math.Min(count, (uint)array.Length);

        /// <summary>
        /// Encodes a call's first text argument, in a buffer that this thread's next call reuses.
        /// </summary>
        public static byte[] Utf8(string text) => Encode(text, ref first);

        public static byte[] SecondUtf8(string text) => Encode(text, ref second);

        static byte[] Encode(string text, ref byte[] buffer)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("text may not hold a zero character");
            int size = Encoding.UTF8.GetByteCount(text) + 1;
            if (buffer == null || buffer.Length < size) buffer = new byte[Math.Max(size, 256)];
            buffer[Encoding.UTF8.GetBytes(text, 0, text.Length, buffer, 0)] = 0;
            return buffer;
        }
    }
}
