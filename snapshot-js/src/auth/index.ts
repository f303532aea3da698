export const authMethods = {};
