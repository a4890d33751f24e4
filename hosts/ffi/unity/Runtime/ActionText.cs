using System;
using System.Globalization;
using System.Linq;

namespace Loopwood
{
    /// <summary>
    /// An action, written as in a script. Any string converts to it.
    /// </summary>
    /// <remarks>
    /// C# gives an interpolated string to a method that takes a string, formatted in the player's
    /// culture, so 0.5 becomes "0,5" in German. Methods take this type instead, and C# then prefers
    /// their overload for a <see cref="FormattableString"/>.
    /// </remarks>
    public struct ActionText
    {
        static readonly Formatter Ron = new Formatter();

        ActionText(string text) { Text = text; }

        internal string Text { get; }

        /// <summary>Takes a string as it is.</summary>
        public static implicit operator ActionText(string text) => new ActionText(text);

        /// <summary>Converts as <see cref="Format"/> does.</summary>
        public static implicit operator ActionText(FormattableString action) => Format(action);

        /// <summary>
        /// Writes an interpolated string's values as a script does, in any culture. That covers
        /// numbers, booleans, null, positions, rotations, instruments and emitters. A string is
        /// inserted as it is, unless it has the format "quoted", as in <c>{name:quoted}</c>.
        /// </summary>
        public static string Format(FormattableString action) => action?.ToString(Ron);

        static string Quoted(string text) => "\"" + text.Replace("\\", "\\\\").Replace("\"", "\\\"") + "\"";

        static string Tuple(params float[] parts) =>
            "(" + string.Join(", ", parts.Select(part => part.ToString("R", CultureInfo.InvariantCulture))) + ")";

        sealed class Formatter : IFormatProvider, ICustomFormatter
        {
            public object GetFormat(Type type) => type == typeof(ICustomFormatter) ? this : null;

            public string Format(string format, object value, IFormatProvider provider)
            {
                if (value == null) return "None";
                if (format == "quoted") return Quoted(value.ToString());
                if (value is bool on) return on ? "true" : "false";
                if (value is Vec3 position) return Tuple(position.X, position.Y, position.Z);
                if (value is Quat rotation) return Tuple(rotation.X, rotation.Y, rotation.Z, rotation.W);
                if (value is Instrument instrument) return Quoted(instrument.Name);
                if (value is Emitter emitter) return Quoted(emitter.Name);
                // Without "R", Mono rounds a number to fewer digits than it has.
                if (string.IsNullOrEmpty(format) && (value is float || value is double)) format = "R";
                return (value as IFormattable)?.ToString(format, CultureInfo.InvariantCulture) ?? value.ToString();
            }
        }
    }
}
