namespace Triagym.Core
{
    public enum Outcome
    {
        Left,
        IcuBed,
        WardBed,
        NoAmbulance,
        NoBlood,
        NoBed,
    }

    /// <summary>What was chosen for one casualty, and what came of it.</summary>
    public readonly struct Decision
    {
        public Decision(int action, Outcome outcome, double reward)
        {
            Action = action;
            Outcome = outcome;
            Reward = reward;
        }

        public int Action { get; }
        public Outcome Outcome { get; }
        public double Reward { get; }
        public bool IsTreated => Outcome == Outcome.IcuBed || Outcome == Outcome.WardBed;
        public bool TakesAmbulance => Outcome != Outcome.Left && Outcome != Outcome.NoAmbulance;
    }
}
