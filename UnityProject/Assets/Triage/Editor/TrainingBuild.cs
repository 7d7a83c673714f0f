using System;
using System.IO;
using UnityEditor;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Triagym.Editor
{
    /// <summary>Builds the training scene for Linux, to be run without graphics by a trainer.</summary>
    public static class TrainingBuild
    {
        const string Scene = "Assets/Triage/Scenes/Training.unity";

        [MenuItem("Triagym/Build the Linux Training Player")]
        public static void Linux()
        {
            PlayerSettings.runInBackground = true;
            bool asServer = "Server".Equals(Argument("-standaloneBuildSubtarget"), StringComparison.OrdinalIgnoreCase);
            var options = new BuildPlayerOptions
            {
                scenes = new[] { Scene },
                locationPathName = Argument("-customBuildPath")
                    ?? Path.GetFullPath(Path.Combine(Application.dataPath, "..", "..", "builds", "unity", "Triage.x86_64")),
                targetGroup = BuildTargetGroup.Standalone,
                target = BuildTarget.StandaloneLinux64,
                subtarget = (int)(asServer ? StandaloneBuildSubtarget.Server : StandaloneBuildSubtarget.Player),
            };
            BuildSummary summary = BuildPipeline.BuildPlayer(options).summary;
            if (summary.result == BuildResult.Succeeded)
            {
                Debug.Log($"Built {options.locationPathName}");
                return;
            }
            Debug.LogError($"The build ended as {summary.result}, with {summary.totalErrors} errors. Is Linux Build Support (Mono) installed?");
            if (Application.isBatchMode)
            {
                EditorApplication.Exit(1);
            }
        }

        static string Argument(string name)
        {
            string[] arguments = Environment.GetCommandLineArgs();
            int index = Array.IndexOf(arguments, name);
            return index >= 0 && index + 1 < arguments.Length ? arguments[index + 1] : null;
        }
    }
}
