using System;
using System.Collections.Generic;

namespace Triagym.Core
{
    /// <summary>A scenario as `triagym triage deploy` exports it. The fields are the keys of the JSON file.</summary>
    [Serializable]
    public sealed class Scenario
    {
        /// <summary>Stands for everything that environment parameters cannot change.</summary>
        public int id;
        /// <summary>False when the deployed model was trained without the action mask.</summary>
        public bool useMask;
        public int casualties;
        /// <summary>Exactly this many are severe; -1 leaves it to chance.</summary>
        public int severeCasualties;
        public int ambulances;
        public Hospital[] hospitals;
        public Kind[] kinds;
        public double severeReward;
        public double lightReward;
        public Limits limits;

        public int ObservationSize => 2 * kinds.Length + 1 + 3 * hospitals.Length;
        public int ActionCount => 1 + hospitals.Length;

        /// <summary>The names of the figures that <see cref="Varied"/> asks for.</summary>
        public HashSet<string> ParameterKeys()
        {
            var keys = new HashSet<string>();
            Varied((key, figure) =>
            {
                keys.Add(key);
                return figure;
            });
            return keys;
        }

        /// <summary>A copy for one incident. <paramref name="parameter"/> maps a key and its figure to the one to use.</summary>
        public Scenario Varied(Func<string, double, double> parameter)
        {
            int Count(string key, int figure, int low, int high) =>
                (int)Math.Clamp(Math.Floor(parameter(key, figure) + 0.5), low, high);
            int Stock(string key, int figure) => Count(key, figure, 0, limits.stock);
            double Weight(string key, double figure) => Math.Clamp(parameter(key, figure), 0, limits.weight);

            var varied = (Scenario)MemberwiseClone();
            varied.casualties = Count("casualties", casualties, 1, limits.casualties);
            varied.severeReward = Weight("rewards.severe", severeReward);
            varied.lightReward = Weight("rewards.light", lightReward);
            varied.ambulances = Stock("ambulances", ambulances);
            varied.hospitals = Array.ConvertAll(hospitals, hospital => new Hospital
            {
                name = hospital.name,
                icuBeds = Stock($"hospitals.{hospital.name}.icu_beds", hospital.icuBeds),
                wardBeds = Stock($"hospitals.{hospital.name}.ward_beds", hospital.wardBeds),
                blood = Stock($"hospitals.{hospital.name}.blood", hospital.blood),
            });
            return varied;
        }
    }

    [Serializable]
    public struct Hospital
    {
        public string name;
        public int icuBeds;
        public int wardBeds;
        public int blood;
    }

    [Serializable]
    public struct Kind
    {
        public string name;
        public bool severe;
        public int blood;
        public double share;
    }

    [Serializable]
    public struct Limits
    {
        public int casualties;
        public int stock;
        public double weight;
    }
}
