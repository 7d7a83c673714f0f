using System;

namespace Triagym.Core.View
{
    /// <summary>A rectangle on the stage, with y pointing down.</summary>
    public readonly struct Box
    {
        public readonly float X, Y, Width, Height;

        public Box(float x, float y, float width, float height)
        {
            (X, Y, Width, Height) = (x, y, width, height);
        }

        public float CentreX => X + Width / 2;
        public float CentreY => Y + Height / 2;

        /// <summary>A part of this box, given in shares of its width and height.</summary>
        public Box Part(float x, float y, float width, float height) =>
            new Box(X + x * Width, Y + y * Height, width * Width, height * Height);

        public Box Centred(float width, float height) => new Box(CentreX - width / 2, CentreY - height / 2, width, height);

        public Box Towards(Box goal, float progress) => new Box(
            X + (goal.X - X) * progress,
            Y + (goal.Y - Y) * progress,
            Width + (goal.Width - Width) * progress,
            Height + (goal.Height - Height) * progress);

        /// <summary>One of <paramref name="count"/> equal squares, as large as fit, up to <paramref name="largest"/>.</summary>
        public Box Cell(int index, int count, float largest)
        {
            int columns = Math.Max(1, (int)(Width / largest));
            while (Math.Ceiling(count / (double)columns) * Math.Min(largest, Width / columns) > Height)
            {
                columns++;
            }
            float side = Math.Min(largest, Width / columns);
            return new Box(X + index % columns * side, Y + index / columns * side, side, side).Centred(side * 0.84f, side * 0.84f);
        }
    }
}
