using static Loopwood.Interop;

namespace Loopwood
{
    public sealed unsafe partial class Looper
    {
        /// <summary>Lists a recording's notes in order of time. Returns the number written.</summary>
        public int GetNotes(uint recording, NoteInfo[] notes)
        {
            uint count;
            fixed (NoteInfo* start = notes)
                Native.lw_recording_notes(engine.Handle, recording, start, (uint)notes.Length, &count).Check();
            return Filled(count, notes);
        }

        /// <summary>Lists the notes of the take in progress. Returns the number written.</summary>
        public int GetTakeNotes(NoteInfo[] notes)
        {
            uint count;
            fixed (NoteInfo* start = notes)
                Native.lw_looper_take_notes(engine.Handle, start, (uint)notes.Length, &count).Check();
            return Filled(count, notes);
        }

        /// <summary>Adds a recording of these notes to the current section, and returns its id.</summary>
        public uint Insert(params NoteInfo[] notes)
        {
            uint recording;
            fixed (NoteInfo* start = notes)
                Native.lw_recording_insert(engine.Handle, start, (uint)notes.Length, &recording).Check();
            return recording;
        }

        /// <summary>Adds a note to a recording, and returns the note's id.</summary>
        public ulong AddNote(uint recording, NoteInfo note)
        {
            ulong id;
            Native.lw_recording_add_note(engine.Handle, recording, &note, &id).Check();
            return id;
        }

        /// <summary>Replaces the note that has this note's id.</summary>
        public void ChangeNote(uint recording, NoteInfo note) =>
            Native.lw_recording_change_note(engine.Handle, recording, &note).Check();

        /// <summary>Deletes a note.</summary>
        public void DeleteNote(uint recording, ulong id) =>
            Native.lw_recording_delete_note(engine.Handle, recording, id).Check();
    }
}
