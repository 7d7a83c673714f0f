using System;
using System.Collections.Generic;
using System.Linq;

namespace Triagym.Core.View
{
    /// <summary>The scene from above: who stands where and what moves, as shapes from back to front.</summary>
    public static class Stage
    {
        public const float Width = 1280;
        public const float Height = 720;
        // More than this of anything would be too small to see; its caption still counts them all.
        const int MostDrawn = 400;

        static readonly Box Field = new Box(20, 100, 330, 420);
        static readonly Box LeftBehind = new Box(20, 570, 560, 130);
        static readonly Box Depot = new Box(370, 100, 210, 130);
        static readonly Box Triage = new Box(385, 350, 46, 46);
        static readonly Box Officer = new Box(440, 316, 40, 80);
        static readonly Box Hospitals = new Box(680, 72, 310, 640);
        const float Kerb = 520;
        const float Junction = 625;

        public static IEnumerable<Shape> Shapes(Playback playback) =>
            Grounds(playback).Concat(Roads(playback.Incident)).Concat(AllHospitals(playback)).Concat(People(playback));

        static IEnumerable<Shape> Grounds(Playback playback)
        {
            Incident incident = playback.Incident;
            yield return Shape.Fill(new Box(0, 0, Width, Height), Palette.Ground);
            var zones = new[]
            {
                (Field, $"Waiting: {incident.Size - incident.Met}"),
                (Depot, $"Ambulances: {incident.Ambulances}"),
                (LeftBehind, $"Not evacuated: {incident.Decisions.Count(each => !each.TakesAmbulance)}"),
            };
            foreach ((Box zone, string caption) in zones)
            {
                yield return Shape.Fill(zone.Centred(zone.Width + 12, zone.Height + 12), Palette.Zone, 8);
                yield return Shape.Label(new Box(zone.X, zone.Y - 32, zone.Width, 24), caption);
            }
            int fleet = Math.Min(incident.Scenario.ambulances, MostDrawn);
            for (int index = 0; index < Math.Min(incident.Ambulances, fleet); index++)
            {
                foreach (Shape part in Ambulance(Depot.Cell(index, fleet, 30).Part(0, 0.15f, 1, 0.7f)))
                {
                    yield return part;
                }
            }
            yield return Shape.Fill(Officer.Part(0, 0.36f, 1, 0.64f), Palette.Officer, 12);
            yield return Shape.Fill(Officer.Part(0.15f, 0, 0.7f, 0.35f), Palette.Skin, 14);
            yield return Shape.Label(Officer.Part(0, 0.36f, 1, 0.6f), "+", 28, Palette.White, true);
            yield return Shape.Label(new Box(365, 400, 150, 24), "Medical officer", 15, centred: true);
            if (playback.Decider == Decider.User)
            {
                yield return Choice(playback, new Box(370, 436, 140, 34), "Leave", Incident.Leave);
            }
        }

        static IEnumerable<Shape> Roads(Incident incident)
        {
            yield return Road(Kerb, Triage.CentreY, Junction, Triage.CentreY);
            for (int index = 0; index < incident.Stocks.Count; index++)
            {
                float door = Site(incident, index).CentreY;
                yield return Road(Junction, Triage.CentreY, Junction, door);
                yield return Road(Junction, door, Hospitals.X, door);
            }
        }

        static Shape Road(float x, float y, float toX, float toY) => Shape.Fill(
            new Box(Math.Min(x, toX) - 18, Math.Min(y, toY) - 18, Math.Abs(toX - x) + 36, Math.Abs(toY - y) + 36), Palette.Road);

        static Box Site(Incident incident, int index)
        {
            float share = 1f / incident.Stocks.Count;
            Box slot = Hospitals.Part(0, index * share, 1, share);
            return slot.Centred(slot.Width, Math.Min(300, slot.Height * 0.95f));
        }

        static IEnumerable<Shape> AllHospitals(Playback playback) =>
            Enumerable.Range(0, playback.Incident.Stocks.Count).SelectMany(index => OneHospital(playback, index));

        static IEnumerable<Shape> OneHospital(Playback playback, int index)
        {
            Incident arrived = playback.Arrived;
            Hospital full = arrived.Scenario.hospitals[index];
            Hospital left = arrived.Stocks[index];
            Box site = Site(arrived, index);
            float text = Math.Min(16, site.Height * 0.11f);
            yield return Shape.Fill(site, Palette.White, 8);
            yield return Shape.Label(site.Part(0.04f, 0.01f, 0.6f, 0.16f), $"Hospital {full.name}", text * 1.2f);
            if (playback.Decider == Decider.User)
            {
                yield return Choice(playback, site.Part(0.66f, 0.03f, 0.3f, 0.13f), "Send", index + 1);
            }
            string free = $"Free beds: {left.icuBeds} ICU, {left.wardBeds} ward";
            yield return Shape.Label(site.Part(0.04f, 0.17f, 0.92f, 0.13f), free, text);
            yield return Shape.Label(site.Part(0.04f, 0.84f, 0.36f, 0.13f), $"Blood: {left.blood}", text);
            Box tank = site.Part(0.42f, 0.87f, 0.54f, 0.07f);
            yield return Shape.Fill(tank, Palette.Empty);
            yield return Shape.Fill(tank.Part(0, 0, left.blood / (float)Math.Max(1, full.blood), 1), Palette.Blood);

            Box floor = site.Part(0.04f, 0.31f, 0.92f, 0.52f);
            int beds = Math.Min(full.icuBeds + full.wardBeds, MostDrawn);
            for (int bed = 0; bed < beds; bed++)
            {
                yield return Shape.Fill(floor.Cell(bed, beds, 38), Palette.Empty, 3);
            }
            var patients = Enumerable.Range(0, arrived.Met)
                .Where(place => arrived.Decisions[place].IsTreated && arrived.Decisions[place].Action == index + 1);
            foreach (Shape part in patients.Take(beds).SelectMany((place, bed) => Casualty(arrived, place, floor.Cell(bed, beds, 38))))
            {
                yield return part;
            }
        }

        static Shape Choice(Playback playback, Box box, string verb, int action) =>
            Shape.Button(box, action < 10 ? $"{verb} ({action})" : verb, () => playback.Choose(action), playback.CanChoose(action));

        static IEnumerable<Shape> People(Playback playback)
        {
            Incident incident = playback.Incident;
            int drawn = Math.Min(incident.Size, MostDrawn);
            var shapes = new List<Shape>();
            int leftBehind = 0;
            for (int place = 0; place < incident.Met; place++)
            {
                Decision decision = incident.Decisions[place];
                float progress = playback.Progress(place);
                if (decision.TakesAmbulance && progress < 1)
                {
                    Box vehicle = OnTheRoad(Site(incident, decision.Action - 1).CentreY, progress);
                    shapes.AddRange(Ambulance(vehicle));
                    shapes.AddRange(Casualty(incident, place, vehicle.Part(0.04f, 0.12f, 0.42f, 0.74f)));
                }
                else if (!decision.TakesAmbulance && leftBehind < drawn)
                {
                    shapes.AddRange(Casualty(incident, place, Triage.Towards(LeftBehind.Cell(leftBehind++, drawn, 36), progress)));
                }
            }
            for (int place = incident.Met; place < Math.Min(incident.Size, incident.Met + drawn); place++)
            {
                shapes.AddRange(Casualty(incident, place, place == incident.Met ? Triage : Field.Cell(place % drawn, drawn, 48)));
            }
            return shapes;
        }

        /// <summary>Along the road to the junction, then up or down to the hospital's level, then to its door.</summary>
        static Box OnTheRoad(float door, float progress)
        {
            float first = Junction - Kerb, second = Math.Abs(door - Triage.CentreY), third = Hospitals.X - Junction;
            float driven = progress * (first + second + third);
            float x = Kerb + Math.Min(driven, first) + Math.Max(0, driven - first - second);
            float y = Triage.CentreY + Math.Sign(door - Triage.CentreY) * Math.Clamp(driven - first, 0, second);
            return new Box(x, y, 0, 0).Centred(54, 30);
        }

        static IEnumerable<Shape> Ambulance(Box box)
        {
            yield return Shape.Fill(box, Palette.White, box.Height / 5);
            yield return Shape.Fill(box.Part(0.8f, 0.15f, 0.12f, 0.7f), Palette.Officer);
            yield return Shape.Fill(box.Part(0.5f, 0.42f, 0.24f, 0.16f), Palette.Severe);
            yield return Shape.Fill(box.Part(0.575f, 0.28f, 0.09f, 0.44f), Palette.Severe);
        }

        /// <summary>A red square if severe and a yellow disc if light, marked with the blood that they need.</summary>
        static IEnumerable<Shape> Casualty(Incident incident, int place, Box box)
        {
            Kind kind = incident.CasualtyAt(place);
            yield return Shape.Fill(box, kind.severe ? Palette.Severe : Palette.Light, box.Width * (kind.severe ? 0.1f : 0.5f));
            yield return Shape.Label(box, $"{kind.blood}", box.Height * 0.55f, kind.severe ? Palette.White : Palette.Ink, true);
        }
    }
}
