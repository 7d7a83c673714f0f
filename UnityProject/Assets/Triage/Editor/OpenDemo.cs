using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Triagym.Editor
{
    /// <summary>A fresh clone opens on an empty, untitled scene. This opens the demonstration instead, once a session.</summary>
    static class OpenDemo
    {
        const string DoneKey = "Triagym.OpenedDemo";

        [InitializeOnLoadMethod]
        static void WhenTheEditorIsReady() => EditorApplication.delayCall += Open;

        static void Open()
        {
            if (Application.isBatchMode || EditorApplication.isPlayingOrWillChangePlaymode || SessionState.GetBool(DoneKey, false))
            {
                return;
            }
            SessionState.SetBool(DoneKey, true);
            Scene open = SceneManager.GetActiveScene();
            if (string.IsNullOrEmpty(open.path) && !open.isDirty)
            {
                EditorSceneManager.OpenScene("Assets/Triage/Scenes/Demo.unity");
            }
        }
    }
}
