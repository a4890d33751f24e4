using System;
using UnityEngine;

namespace Loopwood
{
    /// <summary>Makes the listener follow this object, which is usually the camera, and picks its room.</summary>
    [AddComponentMenu("Loopwood/Loopwood Listener"), DefaultExecutionOrder(1000)]
    public sealed class LoopwoodListener : LoopwoodComponent
    {
        const string NoRoom = "Room(None)";

        /// <summary>True for binaural sound, and false to pan between speakers.</summary>
        [Tooltip("Whether the sound is binaural. Otherwise it is panned between speakers.")]
        public bool headphones = true;

        [NonSerialized] bool? sentHeadphones;
        [NonSerialized] string sentRoom;

        /// <inheritdoc/>
        protected override void Add()
        {
            sentHeadphones = null;
            // A room that a script has set is left alone until the scene has one of its own.
            sentRoom = NoRoom;
            // A new listener is teleported, so that the jump from the last one has no doppler shift.
            Engine.Listener.Place(Position, Rotation);
        }

        /// <inheritdoc/>
        protected override void Follow()
        {
            if (sentHeadphones != headphones) Engine.Listener.SetHeadphones(headphones);
            sentHeadphones = headphones;
            Engine.Listener.MoveTo(Position, Rotation, output.PoseTime);
            string room = LoopwoodRoom.Nearest(transform.position, Engine.Listener)?.Action ?? NoRoom;
            if (room != sentRoom) SendRoom(room);
        }

        /// <inheritdoc/>
        protected override void Remove()
        {
            if (sentRoom != null && sentRoom != NoRoom && AddedTo && AddedTo.isActiveAndEnabled)
                Try(() => AddedTo.Engine.Perform(NoRoom));
            sentRoom = NoRoom;
        }

        // A room that a full queue refuses is sent again in the next frame.
        void SendRoom(string room)
        {
            try { Engine.Perform(room); }
            catch (LoopwoodException error)
            {
                if (error.Status == Status.QueueFull) return;
                Report(error.Message);
            }
            sentRoom = room;
        }

        void OnDrawGizmosSelected() => Outlines.DrawEars(transform);
    }
}
