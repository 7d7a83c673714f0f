using System;

namespace Triagym.Core
{
    /// <summary>Draws casualties. A seed gives the same incidents as `reset(seed=...)` does in Python.</summary>
    public sealed class CasualtySource
    {
        ulong state;

        public CasualtySource(ulong seed)
        {
            state = Mix(seed);
        }

        public Incident NextIncident(Scenario scenario)
        {
            var queue = new int[scenario.casualties];
            int severeLeft = scenario.severeCasualties;
            for (int place = 0; place < queue.Length; place++)
            {
                bool? severe = null;
                if (scenario.severeCasualties >= 0)
                {
                    severe = Uniform() * (queue.Length - place) < severeLeft;
                    severeLeft -= severe.Value ? 1 : 0;
                }
                queue[place] = DrawKind(scenario.kinds, severe);
            }
            return new Incident(scenario, queue);
        }

        int DrawKind(Kind[] kinds, bool? severe)
        {
            double Share(Kind kind) => severe == null || kind.severe == severe ? kind.share : 0;

            double total = 0;
            Array.ForEach(kinds, kind => total += Share(kind));
            double draw = Uniform();
            int drawn = 0;
            double below = Share(kinds[0]);
            while (draw >= below / total)
            {
                below += Share(kinds[++drawn]);
            }
            return drawn;
        }

        // SplitMix64 (Steele, Lea and Flood 2014).
        double Uniform()
        {
            state = unchecked(state + 0x9E3779B97F4A7C15UL);
            return (Mix(state) >> 11) / (double)(1UL << 53);
        }

        static ulong Mix(ulong bits)
        {
            bits = unchecked((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9UL);
            bits = unchecked((bits ^ (bits >> 27)) * 0x94D049BB133111EBUL);
            return bits ^ (bits >> 31);
        }
    }
}
