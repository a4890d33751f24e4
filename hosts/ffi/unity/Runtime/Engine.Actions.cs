using System;
using static Loopwood.Interop;

namespace Loopwood
{
    // Actions cross the native boundary as text, so every action and every parameter of the engine
    // is here without a method of its own.
    public sealed unsafe partial class Engine
    {
        /// <summary>Performs any action that loads no file, written as in a script.</summary>
        public void Perform(ActionText action, When when = When.Now)
        {
            fixed (byte* actionText = Utf8(action.Text))
                Native.lw_perform(Handle, actionText, (int)when).Check();
        }

        /// <summary>Performs an interpolated action, such as <c>$"Seek({t})"</c>, in any culture.</summary>
        public void Perform(FormattableString action, When when = When.Now) => Perform((ActionText)action, when);

        /// <summary>Performs an action that the player triggered at the given time.</summary>
        public void PerformAt(ActionText action, double time)
        {
            fixed (byte* actionText = Utf8(action.Text))
                Native.lw_perform_at(Handle, actionText, time).Check();
        }

        /// <summary>Performs an interpolated action that the player triggered at the given time.</summary>
        public void PerformAt(FormattableString action, double time) => PerformAt((ActionText)action, time);

        /// <summary>
        /// Performs any action, including one that loads files. Paths are relative to the folder, but
        /// may lead out of it, so do not pass a stranger's text.
        /// </summary>
        public void PerformIn(ActionText action, string folder)
        {
            fixed (byte* actionText = Utf8(action.Text), folderText = SecondUtf8(folder))
                Native.lw_perform_in(Handle, actionText, folderText).Check();
        }

        /// <summary>Performs an interpolated action that may load files.</summary>
        public void PerformIn(FormattableString action, string folder) => PerformIn((ActionText)action, folder);

        /// <summary>
        /// Returns the present value of the number or the switch that an action sets, or null if it is off.
        /// </summary>
        public double? GetSetting(ActionText action)
        {
            double value;
            fixed (byte* actionText = Utf8(action.Text))
                Native.lw_setting(Handle, actionText, &value).Check();
            return double.IsNaN(value) ? (double?)null : value;
        }

        /// <summary>Returns the setting of an interpolated action.</summary>
        public double? GetSetting(FormattableString action) => GetSetting((ActionText)action);

        /// <summary>Performs an action with another value for its number or its switch.</summary>
        public void SetSetting(ActionText action, double value)
        {
            fixed (byte* actionText = Utf8(action.Text))
                Native.lw_setting_set(Handle, actionText, value).Check();
        }

        /// <summary>Performs an interpolated action with another value.</summary>
        public void SetSetting(FormattableString action, double value) => SetSetting((ActionText)action, value);
    }
}
