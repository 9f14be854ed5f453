export const onWindows = process.platform === 'win32';
