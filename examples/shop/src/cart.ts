import { charge } from "./pay/charge.ts";

const SHIPPING = 500;

export const total = (cents: number): number => charge(cents + SHIPPING);
