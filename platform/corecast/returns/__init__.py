"""Stock returns, predicted with the models of Gu, Kelly and Xiu (2020)."""
