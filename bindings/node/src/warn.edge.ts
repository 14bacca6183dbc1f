export const warn = (message: string): void => console.warn(`MempinWarning: ${message}`);
