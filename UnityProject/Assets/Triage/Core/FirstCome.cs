namespace Triagym.Core
{
    /// <summary>The paper's rule: treat whoever comes, the severe in an ICU bed and the light in a ward bed.</summary>
    public static class FirstCome
    {
        /// <summary>The severe go where there is most blood, and the light where there are fewest free ICU beds.</summary>
        public static int Decide(Incident incident)
        {
            bool severe = incident.CasualtyAt(incident.Met).severe;
            int chosen = Incident.Leave;
            int best = int.MinValue;
            for (int action = 1; action <= incident.Stocks.Count; action++)
            {
                Hospital stock = incident.Stocks[action - 1];
                int preference = severe ? stock.blood : -stock.icuBeds;
                if (incident.Allows(action) && (severe || stock.wardBeds > 0) && preference > best)
                {
                    chosen = action;
                    best = preference;
                }
            }
            return chosen;
        }

        /// <summary>Plays the same casualties from the start to the end.</summary>
        public static Incident Play(Incident incident)
        {
            Incident played = incident.Afresh();
            while (!played.IsOver)
            {
                played.Step(Decide(played));
            }
            return played;
        }
    }
}
