import { toJson } from '../../src/core/transfer/export';

export const exportText = (entries) => [...toJson(entries)].join('');
