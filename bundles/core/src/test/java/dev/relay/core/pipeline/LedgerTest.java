package dev.relay.core.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Ledger ledger = new Ledger();

    @Test
    void everyEventIsDeliveredPendingRefusedOrCut() {
        ledger.open(10, 15);
        ledger.appended(25, 2);
        ledger.appended(35, 7);
        ledger.appended(45, 1);
        ledger.moved(25);
        assertThat(ledger.counts(1, 25, 0)).isEqualTo(new Ledger.Counts(15, 6, 8, 1, 0));
        assertThat(ledger.counts(1, 25, 35)).isEqualTo(new Ledger.Counts(15, 6, 1, 1, 7));
        ledger.cut(26, 35);
        ledger.cut(26, 35);
        ledger.moved(45);
        assertThat(ledger.counts(1, 45, 35)).isEqualTo(new Ledger.Counts(15, 7, 0, 1, 7));
        ledger.moved(40);
        assertThat(ledger.counts(1, 40, 35)).isEqualTo(new Ledger.Counts(20, 7, 5, 1, 7));
    }

    @Test
    void aLongBacklogIsExactOnceItIsDelivered() {
        ledger.open(0, 0);
        for (int batch = 1; batch <= 100_000; batch++) {
            ledger.appended(10L * batch, batch % 2 == 0 ? 10 : 0);
        }
        ledger.moved(900_000);
        assertThat(ledger.counts(0, 900_000, 0).pending()).isBetween(49_900L, 50_100L);
        ledger.moved(1_000_000);
        assertThat(ledger.counts(0, 1_000_000, 0)).isEqualTo(new Ledger.Counts(500_000, 500_000, 0, 0, 0));
    }
}
