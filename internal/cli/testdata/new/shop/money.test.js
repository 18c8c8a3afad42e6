import assert from 'node:assert'
import test from 'node:test'
import { dollars } from './money.js'

test('writes dollars', () => assert.equal(dollars(1205), '$12.05'))
