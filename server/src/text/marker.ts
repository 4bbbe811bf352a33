/** Completion puts this word at the cursor and reads the text again, to learn what a word there would be. */
export const markerWord = "zzcursor";
