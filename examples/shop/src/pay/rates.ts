export const CARD_FEE_PERCENT = 2;
