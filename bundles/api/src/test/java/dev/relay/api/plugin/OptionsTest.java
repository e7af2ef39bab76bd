package dev.relay.api.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @ParameterizedTest
    @CsvSource({"512,512", "64KiB,65536", "10 GiB,10737418240", "1.5m,1572864", "2MB,2000000"})
    void readsSizes(String text, long bytes) {
        assertThat(read(OptionType.SIZE, text).number("x", 0, Long.MAX_VALUE)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"0,PT0S", "250ms,PT0.25S", "15 s,PT15S", "1.5h,PT1H30M", "7d,PT168H"})
    void readsDurations(String text, Duration duration) {
        assertThat(read(OptionType.DURATION, text).duration("x")).isEqualTo(duration);
    }

    @ParameterizedTest
    @CsvSource({"DURATION,15", "DURATION,999999999d", "SIZE,-1", "SIZE,9999999999TiB", "BOOLEAN,maybe", "NUMBER,1.5"})
    void namesAValueThatDoesNotFit(OptionType type, String text) {
        assertThatThrownBy(() -> read(type, text))
                .isInstanceOf(OptionException.class)
                .hasMessageStartingWith('"' + text + "\" is not");
    }

    @Test
    void neverShowsASecret() {
        List<Option> pin = List.of(new Option("pin", OptionType.NUMBER, null, true, ""));

        assertThatThrownBy(() -> Options.of(pin, Map.of("pin", "hunter2"), Path.of("")))
                .hasMessageNotContaining("hunter2");
        assertThat(Options.of(pin, Map.of("pin", "1234"), Path.of(""))).hasToString("[pin]");
    }

    private static Options read(OptionType type, String text) {
        return Options.of(List.of(Option.of("x", type, null, "")), Map.of("x", text), Path.of(""));
    }
}
