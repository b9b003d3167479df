export const DASHBOARD_VIEW = 'leeway.dashboard';
