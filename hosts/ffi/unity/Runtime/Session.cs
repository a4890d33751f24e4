using System;
using static Loopwood.Interop;

namespace Loopwood
{
    /// <summary>
    /// An engine's part in a shared loop. The game carries its messages over one reliable, ordered
    /// channel between the host and each guest, and numbers those peers as it likes.
    /// </summary>
    public sealed unsafe class Session : IDisposable
    {
        /// <summary>Sends the first bytes of a buffer to a peer. The session then reuses the buffer.</summary>
        public delegate void Sender(ulong peer, byte[] message, int size);

        readonly ulong handle;
        readonly byte[] buffer = new byte[Native.LW_MAX_MESSAGE_BYTES];

        Session(ulong handle) { this.handle = handle; }

        /// <summary>Starts hosting the engine's song for up to 16 guests.</summary>
        public static Session Host(Engine engine, string playerName)
        {
            ulong handle;
            fixed (byte* name = Utf8(playerName)) Native.lw_session_host(engine.Handle, name, &handle).Check();
            return new Session(handle);
        }

        /// <summary>Starts calling a host. Once it answers, its song replaces the engine's.</summary>
        public static Session Join(Engine engine, string playerName, ulong host)
        {
            ulong handle;
            fixed (byte* name = Utf8(playerName)) Native.lw_session_join(engine.Handle, name, host, &handle).Check();
            return new Session(handle);
        }

        /// <summary>What the session is doing.</summary>
        public SessionInfo Info
        {
            get { SessionInfo info; Native.lw_session_info(handle, &info).Check(); return info; }
        }

        /// <summary>Takes a message that came from a peer. A bad one drops that peer, with an event.</summary>
        public void Receive(ulong peer, byte[] message, int size, double time = 0)
        {
            fixed (byte* start = message)
                Native.lw_session_receive(handle, peer, start, Within(size, message), time).Check();
        }

        /// <summary>Does the session's work, and sends its messages. Call this in every frame.</summary>
        public void Poll(Sender send)
        {
            Native.lw_session_poll(handle).Check();
            for (; ; )
            {
                ulong peer;
                uint size;
                fixed (byte* start = buffer)
                    Native.lw_session_next_message(handle, &peer, start, (uint)buffer.Length, &size).Check();
                if (size == 0) return;
                send(peer, buffer, (int)size);
            }
        }

        /// <summary>Reads the oldest event that has not been read.</summary>
        public bool TryRead(out SessionEvent next)
        {
            SessionEvent taken;
            Native.lw_session_next_event(handle, &taken).Check();
            next = taken;
            return taken.Kind != SessionEventKind.None;
        }

        /// <summary>Lists the players who are present, with the host first. Returns the number written.</summary>
        public int GetPlayers(PlayerInfo[] players)
        {
            uint count;
            fixed (PlayerInfo* start = players)
                Native.lw_session_players(handle, start, (uint)players.Length, &count).Check();
            return Filled(count, players);
        }

        /// <summary>Reports that the channel to a peer has closed.</summary>
        public void Disconnect(ulong peer) => Native.lw_session_disconnect(handle, peer).Check();

        /// <summary>Leaves the others, and plays on alone. The next poll sends the goodbyes.</summary>
        public void Leave() => Native.lw_session_leave(handle).Check();

        /// <summary>Calls a host, which may be a new one, and sends it the changes made meanwhile.</summary>
        public void Rejoin(ulong host) => Native.lw_session_rejoin(handle, host).Check();

        /// <summary>Becomes the host. The others then rejoin this player.</summary>
        public void TakeOver() => Native.lw_session_take_over(handle).Check();

        /// <summary>
        /// Sets what the guest with this name may change. If the name is null, it sets the rights of every
        /// guest who has none of their own.
        /// </summary>
        public void SetRights(string guest, bool tempo, bool mix, bool recordings)
        {
            fixed (byte* name = Utf8(guest))
                Native.lw_session_set_rights(handle, name, Flag(tempo), Flag(mix), Flag(recordings)).Check();
        }

        /// <summary>Sounds the others' live notes as they arrive, or a beat, a bar or a cycle late.</summary>
        public void SetNoteDelay(When delay) => Native.lw_session_set_note_delay(handle, (int)delay).Check();

        /// <summary>Sets up to 256 bytes that the other players can read, such as the poses of hands.</summary>
        public void SetPresence(byte[] presence, int size)
        {
            fixed (byte* start = presence)
                Native.lw_session_set_presence(handle, start, Within(size, presence)).Check();
        }

        /// <summary>Copies another player's newest presence, and returns the number of bytes written.</summary>
        public int GetPresence(uint player, byte[] presence)
        {
            uint size;
            fixed (byte* start = presence)
                Native.lw_session_presence(handle, player, start, (uint)presence.Length, &size).Check();
            return Filled(size, presence);
        }

        /// <summary>Ends the sharing. The song stays, and the loop plays on.</summary>
        public void Dispose() => Native.lw_session_close(handle).CheckUnlessGone();
    }
}
