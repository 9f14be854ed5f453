import { expect, test } from 'vitest';
import { ANA, lines, World } from '../support/world.mjs';
import { CART, helper, Team } from '../support/team.mjs';
