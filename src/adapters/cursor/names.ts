export const label = "Cursor";
